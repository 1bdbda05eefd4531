PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready

.PHONY: planted-bugs real-tables real-scripts demo test lint suite examples bench keep-lists pdfa wine oldest workflows docs tutorials picture

demo: $(READY)
	$(BIN)/parity demo

# R 4.2 is for the tests of drift and of older scripts.
test: lint
	$(BIN)/parity r install 4.5 4.2
	$(BIN)/pytest -n auto --dist loadfile -q

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

suite: $(READY)
	$(BIN)/parity suite --r 4.2 --r 4.4 --r 4.5
	cp parity-suite/agreement.md docs/

examples: $(READY)
	$(BIN)/python tools/help_examples.py

bench: $(READY)
	$(BIN)/python -m benchmarks

keep-lists: $(READY)
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[peers]"
	$(BIN)/python -m benchmarks.keep_lists --write

real-tables: $(READY)
	$(BIN)/python tools/real_tables.py

SCRIPTS ?= tools/idioms
real-scripts: $(READY)
	$(BIN)/python tools/real_scripts.py $(SCRIPTS) $(OPTIONS)

planted-bugs: $(READY)
	$(BIN)/python tools/planted_bugs.py

pdfa: $(READY)
	$(BIN)/python tools/check_pdfa.py

wine: $(READY)
	$(BIN)/python tools/check_wine.py

oldest: $(READY)
	$(BIN)/python tools/check_oldest.py

workflows: $(READY)
	"$$($(BIN)/python -c 'from parity import conda; print(conda.install("actionlint", ["actionlint"]))')/bin/actionlint"

docs: $(READY)
	$(BIN)/python tools/build_site.py

tutorials: $(READY)
	$(BIN)/python tools/refresh_tutorials.py

picture: demo
	$(BIN)/python tools/draw_pages.py

$(READY): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@
