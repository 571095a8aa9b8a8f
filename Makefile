PYTHON ?= python3

ifeq ($(FULL),1)
VENV := .venv-full
EXTRAS := test,lint,dask,langchain,mcp,server,sentence-transformers,transformers,training,test-full
else
VENV := .venv
EXTRAS := test,lint,server
endif
BIN := $(VENV)/bin
INSTALLED := $(VENV)/.installed

.PHONY: demo test lint notebooks neo4j

demo: $(INSTALLED)
	@$(BIN)/personagraph demo

# Many tests start Python, which without cached bytecode would compile spaCy each time.
# The workers already fill the cores, and PyTorch's threads would spin while they wait for one.
test: $(INSTALLED)
	FULL=$(FULL) OMP_NUM_THREADS=1 PYTHONDONTWRITEBYTECODE= $(BIN)/pytest --numprocesses=auto --maxprocesses=4 --dist=loadgroup --durations=15

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

notebooks: $(INSTALLED)
	PATH="$(CURDIR)/$(BIN):$$PATH" jupyter execute --inplace --NotebookClient.record_timing=False notebooks/*.ipynb
	$(BIN)/python -c 'from personagraph import PersonaGraph, sample; graph = PersonaGraph(":memory:"); \
		graph.add_documents(sample.CATALOGUE); graph.ingest(sample.EVENTS); graph.user("ana").plot().savefig("docs/graph.png")'

neo4j: $(INSTALLED)
	@$(BIN)/python -m tests.neo4j_server

$(INSTALLED): pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(0 if sys.version_info >= (3, 11) else "Python 3.11 or later is needed: make PYTHON=python3.11 ...")'
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --no-compile --editable '.[$(EXTRAS)]'
	@touch $@
