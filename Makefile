PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable

.PHONY: run test lint

run: .venv/installed
	$(BIN)/rirl

test: .venv/installed-dev
	$(BIN)/python -m compileall -q agents app human
	$(BIN)/pytest --numprocesses 2 --dist worksteal

lint: .venv/installed-dev .lint/rirl/py.typed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	cd .lint && ../$(BIN)/mypy --config-file ../pyproject.toml --strict -p rirl
	PYTHONPATH=.lint $(BIN)/lint-imports

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing rirl into .venv; the first time takes a few minutes."
	$(INSTALL) ".[video]"
	@touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) ".[cluster,minari,video,dev]"
	@touch $@ .venv/installed

# mypy and import-linter need the four folders laid out as the one package that they install as.
.lint/rirl/py.typed:
	mkdir -p $(@D)
	for part in agents app assets human app/library/__init__.py app/library/py.typed; do \
		ln -sf ../../$$part $(@D)/; \
	done
