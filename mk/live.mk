# `top`, `status`, and the examples, tests and benchmarks of profiling requests.

TRACER_LIBS += -lncursesw -ltinfo
SETUP_test += tools/setup/promtool.sh

LIVE_EXAMPLES := $(BUILD)/examples/balance $(BUILD)/examples/transfers
LIVE_HEADERS := $(wildcard include/*.h include/proftrace/*.h)
LIVE_COMPILE = mkdir -p $(@D) && $(CC) -Iinclude $(WARNINGS) $(CFLAGS) -pthread $< -o $@

$(LIVE_EXAMPLES): $(BUILD)/examples/%: tools/examples/%.c $(LIVE_HEADERS)
	$(LIVE_COMPILE) -std=c11 $(SANITIZERS)

$(BUILD)/live/liblibrary.so: tests/live/library.c $(LIVE_HEADERS)
	$(LIVE_COMPILE) -shared -fPIC

$(BUILD)/live/subject: tests/live/subject.c $(BUILD)/live/liblibrary.so
	$(LIVE_COMPILE) -L$(@D) -llibrary -Wl,-rpath,'$$ORIGIN'

$(BUILD)/live/bench: tools/bench/live.c $(LIVE_HEADERS)
	$(LIVE_COMPILE) -Iuser

TEST_PROGRAMS += $(LIVE_EXAMPLES) $(BUILD)/live/subject $(if $(REALM_LIBRARY),$(REALM_BUILD)/hang)
BENCH_PROGRAMS += $(BUILD)/live/bench
TIDY_SOURCES += tools/examples/balance.c tools/examples/transfers.c tools/bench/live.c \
	$(wildcard tests/live/*.c)
