# The practice server, without torch. This image has never been built: the tests run its commands
# outside a container. See docs/operating.md.
FROM python:3.11-slim

RUN useradd --uid 10001 --create-home yatzy && install --directory --owner yatzy /app
USER 10001
WORKDIR /app
ENV PATH=/app/venv/bin:$PATH YATZY_CACHE=/app/cache YATZY_SERVE_HOST=0.0.0.0 YATZY_SERVE_PORT=8000

COPY --chown=yatzy pyproject.toml constraints.txt README.md source/
COPY --chown=yatzy yatzy_env source/yatzy_env
COPY --chown=yatzy agents source/agents
COPY --chown=yatzy configs source/configs
RUN python -m venv venv \
    && venv/bin/pip install --no-cache-dir --constraint source/constraints.txt "./source[serve,postgres]" \
    && rm -r source \
    && mkdir yatzy-data
# Solves the game and compiles the kernels, so that a container starts in seconds.
RUN yatzy hint --dice 11666 --opponent "ones=3" --against easy

# SQLite keeps the games here. A new volume takes its owner from the folder that was made above.
VOLUME /app/yatzy-data
EXPOSE 8000
HEALTHCHECK --start-period=120s CMD ["python", "-c", "import os, urllib.request as web; web.build_opener(web.ProxyHandler({})).open(f'http://127.0.0.1:{os.environ[\"YATZY_SERVE_PORT\"]}/readyz', timeout=10)"]
CMD ["yatzy", "serve"]
