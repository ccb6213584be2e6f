PYTHON ?= python3
BIN := .venv/bin
TRAIN := .venv/.train
SERVE := .venv/.serve
READY := .venv/.ready
PIP := $(BIN)/pip
INSTALL := $(PIP) install --quiet --constraint constraints.txt --editable
NPM_PACKAGES := examples/browser/node_modules/.package-lock.json tests/node_modules/.package-lock.json
SCRIPTS := $(shell find agents benchmarks tests/agents -name '*.js' -o -name '*.mjs' -o -name '*.d.ts')
TSC := $(CURDIR)/tests/node_modules/.bin/tsc --allowJs --strict --target es2023 --module es2022 \
  --moduleResolution bundler --moduleDetection force --skipLibCheck
CONFIG ?=
# Many tests wait for a server or a bot, so three workers keep two cores busy.
PYTEST := $(BIN)/pytest -n 3 --dist loadfile --no-loadscope-reorder

.PHONY: train test test-all warm-up test-slow docs lint lint-js format bench serve setup programs browser other-browsers postgres strace

train: $(TRAIN)
	$(BIN)/python train.py $(CONFIG)

test: warm-up
	$(PYTEST) -m "not full and not slow"

test-all: warm-up programs
	$(PYTEST)

warm-up: $(READY)
	$(BIN)/python -m tests.warm_up

test-slow: $(READY) other-browsers
	$(BIN)/pytest -m slow

docs: $(READY)
	$(BIN)/sphinx-build -W -q -E -c docs -d build/doctrees . build/docs

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

lint-js: tests/node_modules/.package-lock.json
	tests/node_modules/.bin/biome lint --error-on-warnings $(SCRIPTS)
	$(TSC) --checkJs --noEmit --typeRoots tests/node_modules/@types $(SCRIPTS)

format: $(READY)
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .

bench: $(READY)
	$(BIN)/python -m benchmarks $(ONLY)

serve: $(SERVE)
	$(BIN)/yatzy serve

setup: $(READY)

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(0 if sys.version_info >= (3, 11) else "Python 3.11 or later is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

# Each target installs only the extras that it needs.
$(TRAIN): pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) '.[train]'
	touch $@

$(SERVE): pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) '.[serve]'
	touch $@

$(READY): pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) '.[train,serve,postgres,cluster,dev]'
	touch $@ $(TRAIN) $(SERVE)

programs: browser postgres strace

# The tests drive Chromium, run the robot in it with onnxruntime-web, and check it with axe-core.
browser: $(NPM_PACKAGES)
	@[ -n "$$YATZY_CHROMIUM" ] || { command -v chromium || command -v chromium-browser || command -v google-chrome; } >/dev/null \
	  || { [ "$$(id -u)" = 0 ] && apt-get update -qq && apt-get install -y -qq chromium >/dev/null; } \
	  || { echo "The tests need Chromium: run 'sudo apt-get install chromium', or set YATZY_CHROMIUM to its path."; exit 1; }

# The slow tests play in Firefox and in WebKit.
other-browsers:
	@{ command -v firefox-esr && command -v WebKitWebDriver && command -v xvfb-run; } >/dev/null \
	  || { [ "$$(id -u)" = 0 ] && apt-get update -qq && apt-get install -y -qq firefox-esr webkit2gtk-driver xvfb xauth >/dev/null; } \
	  || { echo "The slow tests need Firefox and WebKit: run 'sudo apt-get install firefox-esr webkit2gtk-driver xvfb xauth'."; exit 1; }

# The tests start a PostgreSQL server and a PgBouncer of their own, in scratch folders.
postgres:
	@{ command -v initdb || ls /usr/lib/postgresql/*/bin/initdb; } >/dev/null 2>&1 \
	  || { [ "$$(id -u)" = 0 ] && apt-get update -qq && apt-get install -y -qq postgresql >/dev/null; } \
	  || { echo "The tests need PostgreSQL's server: run 'sudo apt-get install postgresql'."; exit 1; }
	@PATH="$$PATH:/usr/sbin" command -v pgbouncer >/dev/null \
	  || { [ "$$(id -u)" = 0 ] && apt-get update -qq && apt-get install -y -qq pgbouncer >/dev/null; } \
	  || { echo "The tests need PgBouncer: run 'sudo apt-get install pgbouncer'."; exit 1; }

# On Linux, the tests watch the server flush its files.
strace:
	@[ "$$(uname)" != Linux ] || command -v strace >/dev/null \
	  || { [ "$$(id -u)" = 0 ] && apt-get update -qq && apt-get install -y -qq strace >/dev/null; } \
	  || { echo "The tests need strace: run 'sudo apt-get install strace'."; exit 1; }

%/node_modules/.package-lock.json: %/package.json
	@command -v npm >/dev/null || { echo "The tests need npm: run 'sudo apt-get install npm'."; exit 1; }
	cd $* && npm install --silent --no-audit --no-fund
	touch $@
