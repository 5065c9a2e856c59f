# Every target installs what it needs into .venv, at the versions in requirements.lock.
# Pass options with ARGS, as in: make serve ARGS="--domain retail"

PYTHON ?= python3
BIN := .venv/bin
EXTRAS := dev,openai,anthropic,postgres,ray,inspect,openenv
UV := uv>=0.9,<1

.PHONY: help demo serve grade report check test lint bench lock setup

help: ## List the targets
	@sed -n 's/^\([a-z]*\):.*## \(.*\)/make \1	\2/p' Makefile | expand -t 14

demo: .venv/.product ## A scripted chat agent, a false claim and a regression; no key
	@$(BIN)/twentyfold demo $(ARGS)

serve: .venv/.product ## Start the proxy, and print where to connect an agent
	@exec $(BIN)/twentyfold serve $(ARGS)

grade: .venv/.product ## Grade what the agent did
	@$(BIN)/twentyfold grade $(ARGS)

report: .venv/.product ## Report on the latest run, and write report.html
	@$(BIN)/twentyfold report --html report.html $(ARGS)

check: .venv/.product ## Certify every task
	@$(BIN)/twentyfold check $(ARGS)

# One worker more than there are cores, since many tests wait for a process or a time limit.
test: .venv/.tools ## Run the tests
	$(BIN)/pytest -q -n $$(($$(getconf _NPROCESSORS_ONLN) + 1)) --dist worksteal $(ARGS)

lint: .venv/.tools ## Run ruff, mypy and import-linter
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.tools ## Measure speed and memory, each beside its baseline
	@$(BIN)/python benchmarks/run.py $(ARGS)

setup: .venv/.tools ## Install the development tools and every extra

lock: $(BIN)/uv ## Update requirements.lock after a change to pyproject.toml
	$(BIN)/uv pip compile --quiet --universal --all-extras --python-version 3.11 --no-header --no-annotate \
		--output-file requirements.lock pyproject.toml $(ARGS)

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Twentyfold needs Python 3.11 or later. Pass PYTHON=...")'
	@$(PYTHON) -m venv .venv
	@$(BIN)/python -m pip install --quiet --disable-pip-version-check '$(UV)' >&2

# uv is quicker, but only pip knows an index or certificate that is set in pip's own configuration.
install = echo "Installing into .venv ..." >&2; \
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python --constraint requirements.lock --editable '$(1)' >&2 || \
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint requirements.lock --editable '$(1)' >&2

.venv/.product: pyproject.toml requirements.lock | $(BIN)/uv
	@$(call install,.)
	@touch $@

.venv/.tools: pyproject.toml requirements.lock | $(BIN)/uv
	@$(call install,.[$(EXTRAS)])
	@touch .venv/.product $@
