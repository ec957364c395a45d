PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt

.PHONY: demo test lint benchmarks

demo: .venv/has-all
	$(BIN)/sensorsift demo $(ARGS)

test: .venv/has-test
	@sh scripts/install-test-programs.sh
	$(BIN)/python -m pytest --numprocesses 3 --dist worksteal $(ARGS)

lint: .venv/has-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmarks: .venv/has-test .venv/has-benchmark
	$(BIN)/python -m benchmarks $(ARGS)

.venv/has-%: pyproject.toml constraints.txt
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	@echo "Installing. The first time takes a minute or two."
	$(INSTALL) --editable '.[all,$*]'
	touch $@
