# Each target installs what it needs into .venv, once, and again when pyproject.toml changes.

PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet
CPU_TORCH := torch==2.13.0+cpu

.PHONY: demo test lint

demo: $(VENV)/.installed
	$(BIN)/whiteout demo

test: $(VENV)/.installed-dev
	$(BIN)/pytest --numprocesses auto --dist worksteal

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# On Linux, PyPI's torch brings gigabytes of CUDA, so with no NVIDIA GPU the CPU build goes in first: from pip's own
# sources if they have it, as a mirror or a folder of wheels may, and otherwise from PyTorch's index.
$(VENV)/.created:
	test -x $(BIN)/pip || $(PYTHON) -m venv $(VENV)
	@if [ "$$(uname)" = Linux ] && ! nvidia-smi -L >/dev/null 2>&1; then \
	    echo "No NVIDIA GPU: installing $(CPU_TORCH)"; \
	    $(INSTALL) --no-deps $(CPU_TORCH) 2>/dev/null || \
	    $(INSTALL) --no-deps $(CPU_TORCH) --index-url https://download.pytorch.org/whl/cpu; \
	fi
	@touch $@

$(VENV)/.installed: pyproject.toml $(VENV)/.created
	$(INSTALL) --editable .
	@touch $@

$(VENV)/.installed-dev: pyproject.toml $(VENV)/.created
	$(INSTALL) --editable '.[dev]'
	@touch $(VENV)/.installed $@
