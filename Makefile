PYTHON ?= python3
BIN := .venv/bin

.PHONY: setup demo test test-slim

setup: .venv/ready

.venv/ready: pyproject.toml setup.py
	@$(PYTHON) -c 'import sys; (3, 11) <= sys.version_info < (3, 14) or sys.exit("DSG needs Python 3.11 to 3.13, and this is %d.%d. Name another, as in: make setup PYTHON=python3.13" % sys.version_info[:2])'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --upgrade pip
	$(BIN)/python -m pip install --quiet torch==2.13.0
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	$(BIN)/python -m wita_builder.spacy_model
	touch $@

demo: setup
	$(BIN)/dsg demo

# Sorted by their number of tests, the slowest files would come last and leave a core idle.
test: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy --platform win32 --cache-dir .mypy_cache/win32
	$(BIN)/lint-imports
	$(BIN)/pytest -q -n 2 --dist loadfile --no-loadscope-reorder

test-slim:
	PYTHON=$(PYTHON) slim/check.sh
