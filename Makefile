# Each target sets up what it needs in .venv. Only Python 3.11+ is required.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test kind bench mutants exposure

run: .venv/installed  ## The suites on the fake; pass flags with ARGS="..."
	$(BIN)/podproof run $(ARGS)

test: .venv/installed-dev  ## Lint, types, the harness's tests, the fake suites and the wheel
	$(BIN)/tox

kind: .venv/installed-dev  ## The cluster-level cases on kind
	$(BIN)/tox -e kind -- $(ARGS)

bench: .venv/installed  ## The speed table; ARGS="--kind-image IMAGE" adds the rows that need kind
	$(BIN)/python -m benchmarks $(ARGS)

mutants: .venv/installed-mutation  ## Mutants of the fake that no case fails; see ARGS="--help"
	$(BIN)/python -m mutation $(ARGS)

exposure: .venv/installed-dev  ## The deliberate kubelet faults that `podproof explore` exposes
	cd tests && ../$(BIN)/python -m mutants.exposure $(ARGS)

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@

.venv/installed-mutation: .venv/installed
	$(BIN)/pip install --quiet --editable '.[mutation]'
	touch $@
