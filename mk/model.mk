# Programs that drive the model without a tracer, for tests/model.bats.

MODEL_PROGRAMS := $(BUILD)/tests/model/ordeal_logs $(BUILD)/tests/model/soak
MODEL_OBJECTS := $(MODEL_PROGRAMS:$(BUILD)/%=$(BUILD)/obj/%.o)
TEST_PROGRAMS += $(MODEL_PROGRAMS)
TIDY_SOURCES += $(wildcard tests/model/*.c)

$(MODEL_OBJECTS): private TRACER_CPPFLAGS += -Itests

$(MODEL_PROGRAMS): $(BUILD)/%: $(BUILD)/obj/%.o $(BUILD)/support.a $(BUILD)/core.a
	@mkdir -p $(@D)
	$(CC) $(TRACER_CFLAGS) $(LDFLAGS) $^ $(TRACER_LIBS) -o $@

-include $(MODEL_OBJECTS:.o=.d)
