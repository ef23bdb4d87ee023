PYTHON ?= python3
BIN := .venv/bin
# Kernels and subprocesses must find this environment first.
export PATH := $(CURDIR)/$(BIN):$(PATH)

NODE_MODULES := node_modules/.package-lock.json
ENGINE := celigo_nb/engine/bundles/pipeline.js
EXTENSION := celigo_nb/labextension/package.json
DEPENDENCIES := .venv/.dependencies
INSTALLED := .venv/.installed
PINNED := .venv/pinned
# The rules below have built the JavaScript, so pip need not.
PIP_INSTALL := SKIP_JUPYTER_BUILDER=1 $(BIN)/python -m pip install --quiet --disable-pip-version-check
NODE_IS_RECENT := const [major, minor] = process.versions.node.split(".").map(Number); \
  process.exit(major > 22 || (major == 22 && minor >= 13) || (major == 20 && minor >= 19) ? 0 : 1)

.PHONY: course lab test quick lint browser pinned bench setup types check-python check-node check-ruby
.DELETE_ON_ERROR:

lab: setup
	$(BIN)/celigo-nb lab notebooks --allow-root $(ARGS)

course: setup
	$(BIN)/celigo-nb lesson $(sort $(wildcard notebooks/*.ipynb)) --output course.html

test: check-ruby lint browser pinned
	$(BIN)/pytest --numprocesses=auto $(ARGS)

quick: check-ruby setup
	$(BIN)/pytest --numprocesses=auto -m "not slow" $(ARGS)

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy --platform win32 --cache-dir .mypy_cache/win32
	$(BIN)/lint-imports --no-cache --no-logo
	npm run lint

browser: setup
	$(BIN)/python tests/browser/chromium.py

pinned: $(PINNED)/.installed

bench: setup
	$(BIN)/python benchmarks/speed.py $(ARGS)

setup: check-python check-node $(ENGINE) $(INSTALLED) types

types: $(DEPENDENCIES)
	@$(BIN)/python -m scripts.write_types

check-python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null || { \
	  echo "celigo-nb needs Python 3.11 or newer, and $(PYTHON) is $$($(PYTHON) --version 2>/dev/null || echo missing)."; \
	  echo "Install it from https://www.python.org, or name another: make PYTHON=python3.12"; exit 1; } >&2

check-node:
	@{ node -e '$(NODE_IS_RECENT)' && npm --version; } >/dev/null 2>&1 || { \
	  echo "Building celigo-nb needs Node 20.19+ or 22.13+, with npm. Install it from https://nodejs.org."; \
	  echo "Here node is $$(node --version 2>/dev/null || echo missing) and npm is $$(npm --version 2>/dev/null || echo missing)."; \
	  exit 1; } >&2

check-ruby:
	@command -v ruby >/dev/null || { \
	  echo "The tests run Script Snap scripts in Ruby, and there is no ruby on the PATH."; \
	  echo "Install Ruby 2.6 or newer: apt-get install ruby, or see https://www.ruby-lang.org."; exit 1; } >&2

$(NODE_MODULES): package.json labextension/package.json package-lock.json | check-node
	npm ci --no-audit --no-fund --loglevel=error

$(ENGINE): $(NODE_MODULES) $(wildcard scripts/*.mjs) $(shell find $(addprefix labextension/src/,engine hosts lesson widgets) -type f)
	npm run build:engine

$(EXTENSION): $(NODE_MODULES) labextension/tsconfig.json $(shell find labextension/src/plugins labextension/style) \
  scripts/hook-stubs.mjs celigo_nb/flows/hook_points.py | check-python
	PYTHON=$(PYTHON) npm run build:labextension

$(BIN)/pip: | check-python
	$(PYTHON) -m venv .venv

$(DEPENDENCIES): pyproject.toml | $(BIN)/pip $(EXTENSION)
	$(PIP_INSTALL) --editable '.[dev]'
	@touch $@

$(PINNED)/.installed: tests/front_ends/pinned.txt | $(DEPENDENCIES)
	rm -rf $(PINNED)
	$(PIP_INSTALL) --no-deps --no-compile --target $(PINNED) --requirement $<
	@touch $@

# Even an editable install copies the extension and the notebooks. This refreshes the copies, offline.
$(INSTALLED): $(DEPENDENCIES) $(EXTENSION) labextension/install.json $(wildcard notebooks notebooks/*.ipynb)
	$(PIP_INSTALL) --no-deps --no-build-isolation --editable .
	@touch $@
