PYTHON ?= python3
BIN := .venv/bin

# Each dependency at the oldest version that pyproject.toml admits.
OLDEST = $(shell sed -n '/^dependencies/,/^]/s/^ *"\(.*\)>=\([^"]*\)".*/\1==\2/p' pyproject.toml)

.PHONY: demo test test-oldest lint

demo: .venv/installed
	$(BIN)/firth demo

test: .venv/installed-dev
	$(BIN)/python -m pytest

# Needs Python 3.11, for which those versions have wheels.
test-oldest:
	$(PYTHON) -m venv .venv/oldest
	.venv/oldest/bin/python -m pip install --quiet --editable . $(OLDEST) hypothesis pandas pytest scikit-learn
	.venv/oldest/bin/python -m pytest tests/cli tests/counts tests/downloads tests/released tests/test_jit.py

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@
