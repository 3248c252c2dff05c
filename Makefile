PYTHON ?= python3
BIN := .venv/bin
RSCRIPT := $(or $(wildcard build/r/bin/Rscript),Rscript)
SOURCES := pyproject.toml $(wildcard core/kernels/*)

.PHONY: demo test lint bench samples clean

demo: .venv/installed
	@mkdir -p build
	$(BIN)/sepset pc sample_data/garden.csv -o build/garden.dot
	@cat build/garden.dot
	@if command -v dot >/dev/null; then \
	  dot -Tsvg build/garden.dot -o build/garden.svg && echo "The picture is build/garden.svg"; \
	  opener=$$(command -v xdg-open || command -v open); \
	  if [ -t 1 ] && [ -n "$$opener" ]; then "$$opener" build/garden.svg >/dev/null 2>&1 & fi; \
	else \
	  echo "For the picture, install Graphviz (apt install graphviz, brew install graphviz), then:"; \
	  echo "  dot -Tsvg build/garden.dot -o build/garden.svg"; \
	fi

test: .venv/developing
	$(BIN)/pytest -q -n auto --maxprocesses 4

lint: .venv/developing
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy --strict

# make bench BENCH="pc --skip causal-learn" runs a part; BENCH=--help lists the options.
bench: .venv/developing build/peers/installed
	@$(RSCRIPT) -e 'library(bnlearn); library(glmnet)' >/dev/null 2>&1 || \
	  micromamba create -q -y -p "$(CURDIR)/build/r" -c conda-forge r-base r-bnlearn r-glmnet || \
	  echo "The R peers need bnlearn and glmnet, or micromamba to install them. Going on without."
	$(BIN)/python -m compileall -q core cli
	PATH="$(CURDIR)/build/r/bin:$$PATH" $(BIN)/python benchmarks/run.py $(BENCH)

# pgmpy only lends its networks.
build/peers/installed:
	$(PYTHON) -m venv build/peers
	build/peers/bin/pip install -q --disable-pip-version-check pybnesian andrey-core causal-learn
	build/peers/bin/pip install -q --disable-pip-version-check --no-deps pgmpy
	@touch $@

samples: .venv/installed
	cd sample_data && PATH="$(CURDIR)/$(BIN):$$PATH" sh make.sh

clean:
	rm -rf .venv build dist

.venv/installed: $(SOURCES)
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q --disable-pip-version-check -e .
	@touch $@

.venv/developing: $(SOURCES)
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q --disable-pip-version-check -e ".[dev]"
	@touch $@ .venv/installed
