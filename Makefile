PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PYTEST_ARGS ?=

.PHONY: demo lab test lint bench docs
.PRECIOUS: $(VENV)/.with-%

demo: $(VENV)/.installed
	$(BIN)/python examples/demo.py

lab: $(VENV)/.with-lab
	$(BIN)/pten lab

test: $(VENV)/.with-dev
	$(BIN)/pytest $(PYTEST_ARGS)

lint: $(VENV)/.with-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(VENV)/.with-bench
	for name in magics declare tensor_stats ir_speed; do $(BIN)/python benchmarks/$$name.py || exit; done

docs: $(VENV)/.installed
	$(BIN)/python docs/generate.py

$(VENV)/.installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --editable .
	$(BIN)/python -m compileall -q pten_repl kernels
	touch $@

$(VENV)/.with-%: $(VENV)/.installed
	$(BIN)/pip install --quiet --editable '.[$*]'
	touch $@
