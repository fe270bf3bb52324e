# `make bench`, or `make bench ONLY=rate` for the scripts whose names match. Fragments append what
# their scripts need to BENCH_PROGRAMS.

EVENTS_SOURCES := tools/bench/events
EVENTS_PROGRAMS := $(addprefix $(BUILD)/bench/,events events-sdt events-lttng)
EVENTS_FLAGS := -D_GNU_SOURCE -Iinclude -Iuser -Itools/examples -I$(EVENTS_SOURCES)

BENCH_PROGRAMS += $(EVENTS_PROGRAMS) $(BUILD)/bench/empty_hit $(BUILD)/bench/neighbour
TIDY_SOURCES += $(wildcard $(EVENTS_SOURCES)/*.c)

$(BUILD)/bench/events-sdt: private EVENTS_VARIANT := -DPLAIN_SDT
$(BUILD)/bench/events-lttng: private EVENTS_VARIANT := -DWITH_LTTNG -llttng-ust
$(EVENTS_PROGRAMS): $(EVENTS_SOURCES)/events.c $(wildcard include/*.h include/proftrace/*.h)
	@mkdir -p $(@D)
	$(CC) $(WARNINGS) $(CFLAGS) $(EVENTS_FLAGS) $< $(EVENTS_VARIANT) -pthread -o $@

$(BUILD)/bench/empty_hit $(BUILD)/bench/neighbour: $(BUILD)/bench/%: $(BUILD)/obj/$(EVENTS_SOURCES)/%.o $(BUILD)/core.a
	@mkdir -p $(@D)
	$(CC) $(TRACER_CFLAGS) $(LDFLAGS) $^ $(TRACER_LIBS) -o $@

.PHONY: bench bench-programs
bench-programs: all
	+@$(MAKE) --no-print-directory all $(BENCH_PROGRAMS)

bench: setup-bench
	+@$(SUBMAKE) --silent bench-programs
	@BUILD=$(abspath $(BUILD)) PROFTRACE=$(abspath $(BUILD))/proftrace $(GIVE_BACK) tools/bench/run.sh '$(ONLY)'
