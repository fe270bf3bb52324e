# The timeline page and the exporters: what they link, and the tools that lint and test them.

TRACER_LIBS += -lprotobuf-nanopb -lz -ldl

PAGE_SOURCES := $(wildcard user/export/page/*)
$(BUILD)/obj/user/export/page.o: $(PAGE_SOURCES)

EXPORT_TESTS := $(BUILD)/tests/export
NVTXW_RECORDERS := $(foreach year,2024 2026,$(EXPORT_TESTS)/nvtxw-$(year)/libNvtxwBackend.so)
TEST_PROGRAMS += $(EXPORT_TESTS)/sample_log $(EXPORT_TESTS)/migrant $(NVTXW_RECORDERS)
BENCH_PROGRAMS += $(EXPORT_TESTS)/sample_log
TIDY_SOURCES += $(wildcard tests/export/*.c)
$(BUILD)/lint/tests/export/nvtxw_recorder.c.tidy: private TIDY_FLAGS += -DINTERFACE=2026
SETUP_test += tools/setup/web_tools.sh tools/setup/perfetto.sh
SETUP_full += tools/setup/nsight.sh

$(EXPORT_TESTS)/sample_log $(EXPORT_TESTS)/migrant: $(BUILD)/%: $(BUILD)/obj/%.o $(BUILD)/core.a
	@mkdir -p $(@D)
	$(CC) $(TRACER_CFLAGS) $(LDFLAGS) $^ $(TRACER_LIBS) -o $@

# For its seeds.
$(BUILD)/tests/fuzz/export_fuzz: | $(EXPORT_TESTS)/sample_log

$(EXPORT_TESTS)/nvtxw-%/libNvtxwBackend.so: tests/export/nvtxw_recorder.c
	@mkdir -p $(@D)
	$(CC) $(TRACER_CFLAGS) $(LDFLAGS) -shared -fPIC -DINTERFACE=$* $< -o $@

WEB_TOOLS = $(PROFTRACE_CACHE)/web-tools-1/node_modules
JAVASCRIPT_FILES = $(filter %.js,$(PAGE_SOURCES)) $(wildcard tests/export/*.mjs)
PRETTIER = $(WEB_TOOLS)/.bin/prettier --log-level warn --use-tabs --tab-width 4 --print-width 110 \
	$(JAVASCRIPT_FILES) $(filter %.css,$(PAGE_SOURCES)) eslint.config.cjs

.PHONY: lint-javascript format-javascript
lint-steps: lint-javascript
format: format-javascript

format-javascript:
	$(PRETTIER) --write

lint-javascript:
	@$(PRETTIER) --check
	@NODE_PATH=$(WEB_TOOLS) $(WEB_TOOLS)/.bin/eslint --max-warnings 0 $(JAVASCRIPT_FILES)
	@$(WEB_TOOLS)/.bin/tsc --allowJs --checkJs --noEmit --strict --skipLibCheck --target es2022 \
		--module es2022 --lib es2022,dom $(filter %.js,$(PAGE_SOURCES))

-include $(wildcard $(BUILD)/obj/tests/export/*.d)
