# The first Python on the path that is new enough. Override with `make PYTHON=...`.
NEW_ENOUGH := -c 'import sys; sys.exit(sys.version_info < (3, 11))'
PYTHON ?= $(shell for p in python3 python3.14 python3.13 python3.12 python3.11; do \
	$$p $(NEW_ENOUGH) 2>/dev/null && echo $$p && break; done)
BIN := .venv/bin
PACKAGES := .venv/.packages
INSTALLED := .venv/.installed
TARGET := linux
SMALL_MODELS := minilm-l6 clause-finder clause-reader
TEST_MODELS := $(SMALL_MODELS) smollm2-135m

.PHONY: setup demo test lint check train lock bundle prove-bundle

# The environment and the default models.
setup: AHEAD := --download
setup: $(INSTALLED)
	$(BIN)/pincite models fetch

# Needs neither the chat model nor llama.cpp.
demo: $(PACKAGES)
	$(BIN)/pincite models fetch $(SMALL_MODELS)
	$(BIN)/python -m demo

test: AHEAD := --download $(TEST_MODELS)
test: $(INSTALLED)
	$(BIN)/pincite models fetch $(TEST_MODELS)
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist loadfile

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict app
	$(BIN)/mypy --strict --platform win32 --cache-dir .mypy_cache/win32 app/pincite/system/windows.py
	$(BIN)/lint-imports

check: lint test

# Rebuilds every trained model from a data folder, and resumes from WORK if stopped; see docs/training.md.
WORK := .training
RECIPES := kinds documents figures clauses ledgers columns dates parties
train: setup
	@test -n "$(DATA)" || { echo "Name the data folder: make train DATA=FOLDER" >&2; exit 1; }
	$(BIN)/pip install --quiet --constraint requirements.lock lightgbm scikit-learn torch
	for recipe in $(RECIPES); do \
		$(BIN)/python -m training.$$recipe "$(DATA)" "$(WORK)" && $(BIN)/pincite models fetch || exit 1; done
	$(BIN)/python -m training.confidence "$(DATA)" "$(WORK)"

# The offline bundle; see docs/install.md. To choose: make bundle TARGET=windows MODELS="NAME..." SIGNING_KEY=FILE
bundle: $(INSTALLED)
	$(BIN)/python packaging/build_bundle.py --target $(TARGET) $(if $(SIGNING_KEY),--key "$(SIGNING_KEY)") $(MODELS)

# Installs the newest bundle in a minimal Debian with no network. Needs root and debootstrap.
# With TARGET=windows it does so under Wine. EARLIER=ARCHIVE names an older Linux bundle to upgrade from.
prove-bundle:
ifeq ($(TARGET),windows)
	$(BIN)/python packaging/proof/prove_windows.py "$$(ls -t dist/pincite-*.zip | head -n 1)"
else
	EARLIER="$(EARLIER)" packaging/proof/prove.sh "$$(ls -t dist/pincite-*.tar.gz | head -n 1)"
endif

# Keeps the existing pins. To move one: make lock LOCK_FLAGS="--upgrade-package NAME"
lock:
	@test -x $(BIN)/uv || $(MAKE) $(INSTALLED)
	$(BIN)/uv pip compile pyproject.toml --quiet --extra dev --extra cluster --universal --python-version 3.11 \
		--no-header --no-annotate --output-file requirements.lock $(LOCK_FLAGS)

$(PACKAGES): requirements.lock pyproject.toml packaging/setup_venv.py
	@$(or $(PYTHON),false) $(NEW_ENOUGH) || { echo "Pincite needs Python 3.11 or later." >&2; exit 1; }
	$(PYTHON) packaging/setup_venv.py packages
	@touch $@

$(INSTALLED): $(PACKAGES)
	$(PYTHON) packaging/setup_venv.py llama $(AHEAD)
	@touch $@
