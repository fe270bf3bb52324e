# `top`, `status`, and the examples, tests and benchmarks of profiling requests.

TRACER_LIBS += -lncursesw -ltinfo
SETUP_test += tools/setup/promtool.sh

LIVE_EXAMPLES := $(BUILD)/examples/balance $(BUILD)/examples/transfers
LIVE_HEADERS := $(wildcard include/*.h include/proftrace/*.h)
LIVE_PROGRAM = mkdir -p $(@D) && $(CC) $(1) -Iinclude $(WARNINGS) $(CFLAGS) -pthread $< -o $@

$(LIVE_EXAMPLES): $(BUILD)/examples/%: tools/examples/%.c $(LIVE_HEADERS)
	$(call LIVE_PROGRAM,-std=c11 $(SANITIZERS))

TEST_PROGRAMS += $(LIVE_EXAMPLES)
TIDY_SOURCES += tools/examples/balance.c tools/examples/transfers.c
