PYTHON ?= python3
BIN := .venv/bin

.PHONY: audit install test test-slow lint findings benchmarks

audit: install
	$(BIN)/shrinkproof audit --out out

install: .venv/installed

test: .venv/installed-dev
	$(BIN)/pytest -n auto --dist loadfile -m "not slow"

test-slow: .venv/installed-dev
	$(BIN)/pytest -n auto --dist loadfile -m slow

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy tests/typed_script.py
	$(BIN)/lint-imports

findings: install
	$(BIN)/python docs/generate.py

benchmarks: install
	$(BIN)/python -m benchmarks

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@ .venv/installed
