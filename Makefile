PYTHON ?= python3

ifeq ($(FULL),1)
VENV := .venv-full
EXTRAS := test,lint,dask,sentence-transformers,transformers,test-server
else
VENV := .venv
EXTRAS := test,lint
endif
BIN := $(VENV)/bin
INSTALLED := $(VENV)/.installed

.PHONY: demo test lint notebooks neo4j

demo: $(INSTALLED)
	@$(BIN)/personagraph demo

test: $(INSTALLED)
	FULL=$(FULL) $(BIN)/pytest

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

notebooks: $(INSTALLED)
	PATH="$(CURDIR)/$(BIN):$$PATH" jupyter execute --inplace --NotebookClient.record_timing=False notebooks/*.ipynb

neo4j: $(INSTALLED)
	@$(BIN)/python -m tests.neo4j_server

$(INSTALLED): pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(0 if sys.version_info >= (3, 11) else "Python 3.11 or later is needed: make PYTHON=python3.11 ...")'
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --no-compile --editable '.[$(EXTRAS)]'
	@touch $@
