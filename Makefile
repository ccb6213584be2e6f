PYTHON ?= python3
BIN := .venv/bin
TRAIN := .venv/.train
SERVE := .venv/.serve
READY := .venv/.ready
PIP := $(BIN)/pip
INSTALL := $(PIP) install --constraint constraints.txt
# Where torch alone comes from. If empty, it comes with the other packages, and on Linux PyPI has
# only the CUDA build. The default is empty on other systems, and where pip has sources of its own.
TORCH_INDEX ?= $(shell [ "$$(uname)" != Linux ] || PIP_QUIET=0 $(BIN)/pip config list 2>/dev/null \
  | grep -Eq "^(global|install|:env:)\.((extra-)?index-url|find-links)='[^']" \
  || echo https://download.pytorch.org/whl/cpu)
INSTALL_TORCH = $(if $(TORCH_INDEX),@$(INSTALL) --no-deps --index-url '$(TORCH_INDEX)' torch \
  || { echo "To take torch from where the other packages come from: make TORCH_INDEX="; exit 1; })
NPM_PACKAGES := examples/browser/node_modules/.package-lock.json tests/node_modules/.package-lock.json
# docs.js is older than these checks, and stays as it is.
SCRIPTS := $(filter-out %/docs.js,$(shell find agents benchmarks tests/agents -name '*.js' -o -name '*.mjs' -o -name '*.d.ts'))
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

# It runs on any Python, however old.
define CHECK_PYTHON
import re, sys
bounds = re.search(r'requires-python = ">=3\.(\d+),<3\.(\d+)"', open("pyproject.toml").read())
first, last = int(bounds.group(1)), int(bounds.group(2)) - 1
if not (3, first) <= sys.version_info[:2] <= (3, last):
    sys.exit(
        "This is Python {0}.{1}, but the project needs 3.{first} to 3.{last}. Install one of those, "
        "and name it: make PYTHON=python3.{last}".format(*sys.version_info, first=first, last=last)
    )
endef

$(BIN)/pip: export CHECK_PYTHON := $(CHECK_PYTHON)
$(BIN)/pip:
	@$(PYTHON) -c "$$CHECK_PYTHON"
	$(PYTHON) -m venv .venv

# Each target installs only the extras that it needs.
$(TRAIN): pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL_TORCH)
	$(INSTALL) --editable '.[train]'
	touch $@

$(SERVE): pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) --editable '.[serve]'
	touch $@

$(READY): pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL_TORCH)
	$(INSTALL) --editable '.[train,serve,postgres,cluster,dev]'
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
