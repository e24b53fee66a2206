# The python3 of macOS is too old, so a newer one is taken from beside it.
IS_RECENT := import sys; sys.exit(sys.version_info < (3, 11))
PYTHON ?= $(shell for name in python3 python3.13 python3.12 python3.11 python3.14; do \
	$$name -c '$(IS_RECENT)' 2>/dev/null && echo $$name && break; done)
VENV = $(or $(PYTHON),$(error firth needs Python 3.11 or newer; name it with PYTHON=)) -m venv
BIN := .venv/bin

# Each dependency at the oldest version that pyproject.toml admits.
OLDEST = $(shell sed -n '/^dependencies/,/^]/s/^ *"\(.*\)>=\([^"]*\)".*/\1==\2/p' pyproject.toml)

.PHONY: demo test test-oldest lint site benchmark

demo: .venv/installed
	$(BIN)/firth demo

test: .venv/installed-dev
	$(BIN)/python -m pytest

# Needs Python 3.11, for which those versions have wheels.
test-oldest:
	$(VENV) .venv/oldest
	.venv/oldest/bin/python -m pip install --quiet --editable . $(OLDEST) hypothesis pandas pytest scikit-learn
	.venv/oldest/bin/python -m pytest tests/cli tests/counts tests/downloads tests/released tests/test_jit.py

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

site: .venv/installed-dev
	$(BIN)/zensical build --clean --strict

benchmark: .venv/installed-dev
	$(BIN)/python -m benchmarks.headline $(OPTIONS)

$(BIN)/python:
	$(VENV) .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@
