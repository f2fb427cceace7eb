# Each file is checked by a target of its own, so that checks run in parallel and only on changes.

CODE_FOLDERS := $(wildcard $(LAYERS) cmd bench python)
ALL_C := $(call c_files,$(CODE_FOLDERS))
ALL_H := $(sort $(shell find $(CODE_FOLDERS) -name '*.h'))
PUBLIC_H := $(wildcard $(LAYERS:%=%/include/tupelo/*.h))
ALL_PY := $(sort $(shell find $(CODE_FOLDERS) -type f -name '*.py'))
SOURCE_PY := $(foreach f,$(ALL_PY),$(if $(findstring /tests/,$(f)),,$(f)))
CLANG_FORMAT ?= clang-format-22
CLANG_TIDY ?= clang-tidy-22
PY_TOOLS := $(BUILD)/python-tools
LINT_FLAGS = $(PUBLIC) $(PRIVATE) $(LINT_INCLUDES) $(WARNINGS) -Werror

.PHONY: lint lint-c lint-format lint-includes lint-python format
lint: lint-format lint-includes lint-c lint-python ## check formatting, includes, warnings, clang-tidy, ruff and mypy

format: ## format all C
	@$(CLANG_FORMAT) -i $(ALL_C) $(ALL_H)

lint-format:
	@$(CLANG_FORMAT) --dry-run --Werror $(ALL_C) $(ALL_H)

# tsort fails on a cycle, and names its directories.
lint-includes:
	@grep -rE '#include "(ssa|accel)/' --include='*.[ch]' --exclude-dir=tests ssa accel | \
		sed -E 's|^([a-z]+/[a-z_]+)/[^"]*"([a-z]+/[a-z_]+)/.*|\1 \2|' | tsort >/dev/null

lint-c: $(ALL_C:%=$(BUILD)/lint/%.ok) $(PUBLIC_H:%=$(BUILD)/lint/%.ok)

$(BUILD)/lint/%.c.ok: %.c .clang-tidy
	@mkdir -p $(@D)
	@gcc $(LINT_FLAGS) -fsyntax-only -MMD -MP -MT $@ -MF $@.d $<
	@$(CLANG) $(LINT_FLAGS) -fsyntax-only $<
	@$(CLANG_TIDY) --quiet $< -- $(LINT_FLAGS) 2>$@.log || { cat $@.log; exit 1; }
	@touch $@

# A public header compiles alone, as C11 and as C++.
$(BUILD)/lint/%.h.ok: %.h
	@mkdir -p $(@D)
	@gcc -std=c11 -pedantic $(LAYERS:%=-I%/include) $(WARNINGS) -Werror -fsyntax-only -x c $<
	@$(CLANG) -std=c++11 $(LAYERS:%=-I%/include) -Wall -Wextra -Werror -fsyntax-only -x c++ $<
	@touch $@

$(PY_TOOLS)/bin/mypy:
	python3 -m venv $(PY_TOOLS)
	$(PY_TOOLS)/bin/pip install --quiet --disable-pip-version-check ruff==0.17.9 mypy==2.5.0

lint-python: $(if $(ALL_PY),$(PY_TOOLS)/bin/mypy)
	$(if $(ALL_PY),$(PY_TOOLS)/bin/ruff check --no-cache $(ALL_PY))
	$(if $(SOURCE_PY),$(PY_TOOLS)/bin/mypy --python-version 3.12 --cache-dir $(BUILD)/mypy $(SOURCE_PY))

-include $(shell find $(BUILD)/lint -name '*.d' 2>/dev/null)
