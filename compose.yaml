# The server beside PostgreSQL. This has never been run in Docker: see docs/operating.md.
# Set API_KEY and DATABASE_PASSWORD (letters and digits), and run: docker compose up --build
services:
  yatzy:
    build: .
    ports: ["127.0.0.1:8000:8000"]
    environment:
      YATZY_SERVE_API_KEY: ${API_KEY:?set API_KEY}
      YATZY_SERVE_DATABASE: postgresql://yatzy:${DATABASE_PASSWORD:?set DATABASE_PASSWORD}@database:5432/yatzy
      # A proxy on the host reaches the container from Docker's own networks.
      YATZY_SERVE_PROXIES: 172.16.0.0/12,192.168.0.0/16
    depends_on:
      database: {condition: service_healthy}
    cap_drop: [ALL]
    stop_grace_period: 35s
    restart: unless-stopped
  database:
    image: postgres:15
    user: postgres
    environment:
      POSTGRES_USER: yatzy
      POSTGRES_PASSWORD: ${DATABASE_PASSWORD:?set DATABASE_PASSWORD}
    volumes: ["games:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, yatzy]
      interval: 2s
      retries: 30
    restart: unless-stopped
volumes:
  games:
