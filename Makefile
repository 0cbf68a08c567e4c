PYTHON ?= python3
BIN := .venv/bin
LINT := build/lint/bin

.PHONY: demo test lint bench docs

# The README's bug hunt.
demo: .venv/installed
	printf '%s\n' 'break for traders if coins < 0' 'continue' 'inspect traders with [coins < 0]' \
		| $(BIN)/nldebug debug nlogo_models/market.nlogo --seed 1

# A process can run only one NetLogo, so the tests that need one run again for NetLogo 7.
test: .venv/installed
	$(BIN)/pytest -q -n 2 --dist loadfile
	$(BIN)/pytest -q -n 2 --dist loadfile --netlogo 7 \
		tests/netlogo/test_*.py tests/netlogo/builtin/test_visits.py tests/cli

lint: build/lint/installed
	$(LINT)/ruff check
	$(LINT)/ruff format --check
	$(LINT)/mypy
	$(LINT)/lint-imports

bench: .venv/installed
	$(BIN)/pip install -q -e '.[bench]'
	$(BIN)/python -m benchmarks

# The parts of the docs that come from the statecharts and the table of commands.
docs: .venv/installed
	$(BIN)/python -m tests.docs.generated

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -e '.[dev]'
	$(BIN)/python -m compileall -q nldebug
	touch $@

# The linters have their own environment, because the type stubs hold NumPy back.
build/lint/installed: pyproject.toml
	$(PYTHON) -m venv build/lint
	$(LINT)/pip install -q -e '.[lint]'
	touch $@
