PYTHON ?= python3
EXTRAS ?= dev
BIN := $(CURDIR)/.venv/bin
export PATH := $(BIN):$(PATH)

.PHONY: demo install client vsix lint test

# Works on a copy, so that trying things out leaves the fixture as it is.
demo: install vsix
	rm -rf build/demo && mkdir -p build && cp -R fixtures/demo build/demo
	cd build/demo && reqlens links SRS-14 --top 2 && echo && reqlens tags WI-28 && echo && reqlens check
	@echo
	@echo "Next:  source .venv/bin/activate && cd build/demo && reqlens review"
	@echo "Or:    code --install-extension client-vscode/reqlens.vsix && code build/demo"

install: .venv/with-$(EXTRAS)
client: client-vscode/node_modules/.package-lock.json

vsix: install client
	rm -rf client-vscode/bundled
	$(BIN)/python -m pip wheel --quiet --no-deps --wheel-dir client-vscode/bundled .
	cd client-vscode && npm run --silent package

lint: install client
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	cd client-vscode && npm run --silent check

test: install vsix
	$(BIN)/pytest

.venv/with-$(EXTRAS): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable ".[$(EXTRAS)]"
	touch $@

client-vscode/node_modules/.package-lock.json: client-vscode/package-lock.json
	cd client-vscode && npm ci --no-audit --no-fund
