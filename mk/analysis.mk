# Programs that the tests and benchmarks of `report` and `diff` need.

TEST_PROGRAMS += $(BUILD)/bench/stencil_log $(BUILD)/tests/report/planned
BENCH_PROGRAMS += $(BUILD)/bench/stencil_log

$(BUILD)/bench/stencil_log: $(BUILD)/obj/tools/bench/stencil_log.o $(BUILD)/core.a
	@mkdir -p $(@D)
	$(CC) $(TRACER_CFLAGS) $(LDFLAGS) $^ $(TRACER_LIBS) -o $@

$(BUILD)/tests/report/planned: $(BUILD)/obj/tests/report/planned.o
	@mkdir -p $(@D)
	$(CC) $(TRACER_CFLAGS) $(LDFLAGS) $^ -o $@

-include $(BUILD)/obj/tools/bench/stencil_log.d $(BUILD)/obj/tests/report/planned.d
