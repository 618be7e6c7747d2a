# Everything is installed inside this folder: into .venv, and FFTW, if it is missing, into .deps.
#
#   make run                       the quick suite       make run ARGS="classic --threads 2"
#   make test                      the tests             make test ARGS=tests/backends
#   make lint                      style and types
#   make check-gpu                 the CUDA backends, on a machine with an NVIDIA GPU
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
WARMED := .venv/numba-warmed
# uv does not read pip's settings, so a mirror named for pip is passed on.
UV_INSTALL = $(BIN)/uv pip install --python $(BIN)/python --compile-bytecode \
	$${PIP_INDEX_URL:+--default-index "$$PIP_INDEX_URL"} \
	$${PIP_FIND_LINKS:+--find-links "$$PIP_FIND_LINKS"}

MAKEFLAGS += --no-print-directory

.PHONY: setup packages fitsne run test lint check-gpu

# Compiling FIt-SNE and the Numba kernels takes one core each, so they go side by side.
setup: $(INSTALLED)
	@$(MAKE) --silent --jobs=2 fitsne $(WARMED)

packages: $(INSTALLED)

fitsne: $(INSTALLED)
	@$(BIN)/python scripts/install_fitsne.py $(UV_INSTALL)

run: setup
	@$(BIN)/bakeoff run $(ARGS)

test: setup
	$(BIN)/pytest -n 2 $(ARGS)

lint: $(INSTALLED)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

# The first run names its backend, so without a usable GPU it fails instead of skipping.
check-gpu:
	@$(MAKE) setup EXTRAS=torch-cuda
	$(BIN)/bakeoff run --backend torch-cuda --task entropy --no-report
	$(BIN)/pytest -m gpu -rs tests/backends
	$(BIN)/bakeoff run --backend torch-cuda --task tsne --data fashion-mnist:split=all \
		--param pca=50 --trials 3

$(BIN)/uv:
	$(if $(PYTHON),,$(error Python 3.11 or later was not found. Name it: make PYTHON=/path/to/python))
	$(PYTHON) -m venv .venv
	@$(BIN)/python -m pip install --quiet --disable-pip-version-check uv

$(INSTALLED): pyproject.toml | $(BIN)/uv
	@echo "Installing bakeoff[$(WANTED)] into .venv"
	@$(UV_INSTALL) --quiet --editable ".[$(WANTED)]"
	@$(BIN)/python -m compileall -q harness backends
	@touch $@

# A kernel that fails here fails again in its own cell, so that is no reason to stop.
$(WARMED): $(INSTALLED) $(shell find backends/bakeoff_backends/numba -name '*.py')
	@echo "Compiling the Numba kernels"
	-@$(BIN)/python scripts/warm_numba.py && touch $@
