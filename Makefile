PYTHON ?= python3
BIN := .venv/bin
SUDO := $(if $(filter 0,$(shell id -u)),,sudo)
PEERS ?= .venv-peers
REGRET_PEERS ?= .venv-regret

.PHONY: demo serve test test-pages lint lowest wheels docs pictures benchmarks

demo: .venv/installed
	$(BIN)/ludens analyze examples/price-war.csv

serve: .venv/installed
	$(BIN)/ludens serve

test: .venv/installed
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -q -n 2 --dist worksteal

# The browser app in a real Chromium. If there is none on the PATH, Debian's is installed.
test-pages: .venv/installed
	command -v chromium || { $(SUDO) apt-get update -qq && $(SUDO) apt-get install -y -qq chromium; }
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -q -n 2 tests/pages

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The tests again, with every dependency at the lowest version that pyproject.toml allows.
lowest: .venv-lowest/installed
	OPENBLAS_NUM_THREADS=1 .venv-lowest/bin/pytest -q -n 2 --dist worksteal -W ignore::DeprecationWarning

.venv-lowest/installed: pyproject.toml
	$(PYTHON) -m venv .venv-lowest
	$(PYTHON) -m scripts.requirements lowest > .venv-lowest/requirements.txt
	.venv-lowest/bin/pip install --quiet --only-binary :all: --editable . \
		--requirement .venv-lowest/requirements.txt \
		httpx hypothesis ipykernel nbclient networkx pandas pytest pytest-xdist
	touch $@

# Installing needs no compiler: every dependency has a wheel for Linux on ARM and on x86.
wheels: .venv/installed
	$(PYTHON) -m scripts.requirements > .venv/requirements.txt
	set -e; for python in 3.11 3.15; do for machine in aarch64 x86_64; do \
		$(BIN)/pip download --quiet --only-binary :all: \
			--python-version $$python --dest .venv/wheels --requirement .venv/requirements.txt \
			$$(for libc in 2014 _2_24 _2_26 _2_27 _2_28; do echo --platform manylinux$${libc}_$$machine; done); \
	done; done

# The manual as a site in site/. A broken link, or a page that the menu lacks, is an error.
docs: .venv/installed
	$(BIN)/python -m scripts.reference
	$(BIN)/mkdocs build --strict

pictures: .venv/installed
	$(BIN)/python -m scripts.pictures

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@

# The peers live apart from the project. Those of `regret` need Python 3.12 and their own OpenSpiel.
benchmarks: $(PEERS)/installed $(REGRET_PEERS)/installed
	$(PEERS)/bin/python -m benchmarks --regret-python $(REGRET_PEERS)/bin/python $(ONLY)

$(PEERS)/installed: benchmarks/requirements.txt
	$(PYTHON) -m venv $(PEERS)
	$(PEERS)/bin/pip install --quiet --editable ".[cluster]" --requirement $<
	$(PEERS)/bin/pip install --quiet cython setuptools wheel
	$(PEERS)/bin/pip install --quiet --no-deps --no-build-isolation sgamesolver==1.0.2
	touch $@

$(REGRET_PEERS)/installed: benchmarks/requirements-regret.txt
	python3.12 -m venv $(REGRET_PEERS)
	$(REGRET_PEERS)/bin/pip install --quiet --editable . --requirement $<
	touch $@
