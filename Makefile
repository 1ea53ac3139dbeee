PYTHON ?= python3
BIN := .venv/bin

.PHONY: ui demo test lint check-wheel bench bench-growth bench-ui translations

demo: .venv/made-for-demo
	$(BIN)/kheplab demo

ui: .venv/made-for-demo
	$(BIN)/kheplab ui

test: .venv/made-for-test
	$(BIN)/python -m pytest

lint: .venv/made-for-test .venv/made-for-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict
	$(BIN)/lint-imports

check-wheel:
	$(PYTHON) .ci/check_wheel.py

bench: .venv/made-for-gym
	sh benchmarks/install_peers.sh
	$(BIN)/python -m benchmarks

bench-growth: .venv/made-for-test
	$(BIN)/python -m benchmarks.growth

bench-ui: .venv/made-for-test
	PYTHONPATH=tests $(BIN)/python -m benchmarks.browser

# Brings the catalogues up to date with the source; new messages are then left to translate.
translations: .venv/made-for-demo
	$(BIN)/pybabel -q extract --no-location --sort-output --project kheplab -o .venv/messages.pot src
	for file in src/kheplab/locale/*.po; do \
	    $(BIN)/pybabel -q update -i .venv/messages.pot -o $$file -l $$(basename $$file .po) \
	        --ignore-obsolete --ignore-pot-creation-date --no-fuzzy-matching --width 100; \
	done

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 14) and \
	    "kheplab needs Python 3.14 or newer. Name one, as in: make demo PYTHON=python3.15")'
	$(PYTHON) -m venv .venv

.venv/made-for-demo: pyproject.toml | $(BIN)/pip
	@echo "Installing kheplab and its libraries in .venv; this takes a minute."
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/made-for-%: pyproject.toml | $(BIN)/pip
	$(BIN)/python -m pip install --quiet --editable '.[$*]'
	touch $@
