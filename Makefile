# Everything is installed inside this folder: into .venv, and FFTW, if it is missing, into .deps.
#
#   make run                       the quick suite       make run ARGS="classic --threads 2"
#   make test                      the tests             make test ARGS="-m gpu"
#   make lint                      style and types
#   make setup EXTRAS=h2pack,ydf   more backends; see docs/install.md

PYTHON ?= $(firstword $(foreach name,python3 python3.13 python3.12 python3.11 python, \
	$(shell $(name) -c 'import sys; sys.version_info >= (3, 11) and print("$(name)")' 2>/dev/null)))
EXTRAS ?=
ARGS ?=

BIN := .venv/bin
COMMA := ,
# FIt-SNE is left to its own script, because it must be compiled and that may fail.
MORE := $(filter-out fitsne,$(subst $(COMMA), ,$(EXTRAS)))
WANTED := $(subst $() ,$(COMMA),$(sort dev numba tsnecuda $(MORE)))
INSTALLED := .venv/installed-$(WANTED)
# uv does not read pip's settings, so a mirror named for pip is passed on.
UV_INSTALL = $(BIN)/uv pip install --python $(BIN)/python --compile-bytecode \
	$${PIP_INDEX_URL:+--default-index "$$PIP_INDEX_URL"} \
	$${PIP_FIND_LINKS:+--find-links "$$PIP_FIND_LINKS"}

.PHONY: setup run test lint

setup: $(INSTALLED)
	@$(BIN)/python scripts/install_fitsne.py $(UV_INSTALL)

run: setup
	@$(BIN)/bakeoff run $(ARGS)

test: setup
	$(BIN)/pytest -n 2 $(ARGS)

lint: setup
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

$(BIN)/uv:
	$(if $(PYTHON),,$(error Python 3.11 or later was not found. Name it: make PYTHON=/path/to/python))
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check uv

$(INSTALLED): pyproject.toml | $(BIN)/uv
	@echo "Installing bakeoff[$(WANTED)] into .venv"
	@$(UV_INSTALL) --quiet --editable ".[$(WANTED)]"
	@touch $@
