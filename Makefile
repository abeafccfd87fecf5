PYTHON ?= python3
BIN := .venv/bin
PORT ?= 8501

.PHONY: demo test lint bench browser

demo: .venv/.app
	$(BIN)/evalcore serve --demo --port $(PORT)

test: browser
	$(BIN)/pytest -q -n 2 --dist loadfile

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: browser
	$(BIN)/python -m benchmarks

browser: .venv/.dev
	@command -v chromium || command -v chromium-browser || $(BIN)/playwright install chromium

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.app: pyproject.toml requirements.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/.dev: pyproject.toml requirements.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@ .venv/.app
