# `make lint` and `make format`. A fragment adds a step as a prerequisite of lint-steps, and more C
# files for clang-tidy to TIDY_SOURCES, with their flags in TIDY_FLAGS of $(BUILD)/lint/FILE.tidy.

find_sources = $(sort $(shell find $(wildcard bpf include tests tools user) -name node_modules \
	-prune -o -path tests/fixtures -prune -o -type f \( $(1) \) -print))
C_FILES = $(call find_sources,-name '*.[ch]' -o -name '*.cc' -o -name '*.cpp' -o -name '*.hpp')
SHELL_FILES = .ci/run tests/run $(call find_sources,-name '*.sh' -o -name '*.bash' -o -name '*.bats')
PYTHON_FILES = $(call find_sources,-name '*.py')
TYPED_PYTHON_FILES = $(filter-out tests/%,$(PYTHON_FILES))
PYTHON_LINTERS = $(PROFTRACE_CACHE)/linters-1/bin

TIDY_SOURCES += $(wildcard user/*/*.c tests/support/*.c tests/unit/*.c tests/fuzz/*.c)
TIDY_FLAGS = -std=gnu11 $(TRACER_CPPFLAGS) -Itests
# A quarter of the analyzer's default budget for each function.
TIDY_BUDGET := -Xclang -analyzer-config -Xclang max-nodes=50000

.PHONY: lint lint-steps lint-format lint-tidy lint-shell lint-python format
lint: setup-test
	+@$(SUBMAKE) --keep-going lint-steps

lint-steps: lint-format lint-tidy lint-shell lint-python

lint-format:
	@clang-format --dry-run --Werror $(C_FILES)

# The build comes first, for its generated headers.
lint-tidy: all
	+@$(MAKE) --no-print-directory --silent $(TIDY_SOURCES:%=$(BUILD)/lint/%.tidy)

# A file is checked again only when it or one of its headers has changed.
$(BUILD)/lint/%.tidy: % .clang-tidy
	@mkdir -p $(@D)
	@clang $(TIDY_FLAGS) -MM -MP -MT $@ -MF $@.d $<
	@clang-tidy --quiet $< -- $(TIDY_FLAGS) $(TIDY_BUDGET) >$@.log 2>&1 || { cat $@.log; false; }
	@mv $@.log $@

lint-shell:
	@shellcheck $(SHELL_FILES)

lint-python:
	@$(if $(PYTHON_FILES),$(PYTHON_LINTERS)/ruff check --quiet $(PYTHON_FILES))
	@$(if $(PYTHON_FILES),$(PYTHON_LINTERS)/ruff format --quiet --check $(PYTHON_FILES))
	@$(if $(TYPED_PYTHON_FILES),$(PYTHON_LINTERS)/mypy --strict --ignore-missing-imports \
		--scripts-are-modules --no-error-summary --cache-dir $(BUILD)/lint/mypy $(TYPED_PYTHON_FILES))

format:
	clang-format -i $(C_FILES)
	$(if $(PYTHON_FILES),$(PYTHON_LINTERS)/ruff format --quiet $(PYTHON_FILES))

-include $(shell find $(BUILD)/lint -name '*.tidy.d' 2>/dev/null)
