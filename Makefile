PYTHON ?= python3
BIN := .venv/bin
BENCHMARKS := $(basename $(notdir $(shell grep -l '^if __name__' tests/benchmarks/*.py)))

.PHONY: run test lint bench pins

run: .venv/ready-to-run
	$(BIN)/python manage.py serve $(ARGS)

test: .venv/ready-to-test
	$(BIN)/pytest $(ARGS)

lint: .venv/ready-to-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: .venv/ready-to-test
	set -e; for name in $(BENCHMARKS); do $(BIN)/python -m tests.benchmarks.$$name; done

# Pins what pyproject.toml asks for. Needs uv.
COMPILE := uv pip compile pyproject.toml --universal --python-version 3.11 --no-header --no-annotate -q
pins:
	$(COMPILE) -o requirements.txt
	$(COMPILE) --all-extras -c requirements.txt -o requirements-dev.txt

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Babelsite needs Python 3.11 or later; name one with make PYTHON=...")'
	$(PYTHON) -m venv .venv

.venv/ready-to-run: requirements.txt | $(BIN)/pip
	$(BIN)/pip install --quiet -r $<
	touch $@

.venv/ready-to-test: requirements-dev.txt | $(BIN)/pip
	$(BIN)/pip install --quiet -r $<
	touch $@
