PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/$(if $(filter Windows_NT,$(OS)),Scripts,bin)

# Set-up writes to stderr and reads nothing, so that stdin and stdout stay the instrument's.
.SILENT:
.PHONY: run test

run: $(VENV)/.run
	exec $(BIN)/agent-daw $(ARGS)

test: $(VENV)/.test
	$(BIN)/python -m pytest $(ARGS)

$(VENV)/pyvenv.cfg:
	$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Agent DAW needs Python 3.11 or later: make PYTHON=python3.11")'
	echo "Setting up $(VENV)..." >&2
	$(PYTHON) -m venv $(VENV) </dev/null >&2

$(VENV)/.run: pyproject.toml | $(VENV)/pyvenv.cfg
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable . </dev/null >&2
	touch $@

$(VENV)/.test $(VENV)/.dev: $(VENV)/.%: pyproject.toml | $(VENV)/pyvenv.cfg
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[$*]' </dev/null >&2
	touch $@ $(VENV)/.run
