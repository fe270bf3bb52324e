# The small example runtime, with our header and with plain sys/sdt.h.

MINIRT_SOURCES := tools/examples/pipeline.c tools/examples/minirt.c
MINIRT_HEADERS := tools/examples/minirt.h tools/examples/plain_sdt.h $(wildcard include/*.h include/*/*.h)

all: $(BUILD)/examples/pipeline
TEST_PROGRAMS += $(BUILD)/examples/pipeline-sdt

$(BUILD)/examples/pipeline-sdt: private EXAMPLE_FLAGS := -DPLAIN_SDT
$(BUILD)/examples/pipeline: private EXAMPLE_FLAGS := -Iinclude
$(BUILD)/examples/pipeline $(BUILD)/examples/pipeline-sdt: $(MINIRT_SOURCES) $(MINIRT_HEADERS)
	@mkdir -p $(@D)
	$(CC) -std=gnu11 $(WARNINGS) $(CFLAGS) $(EXAMPLE_FLAGS) $(LDFLAGS) $(MINIRT_SOURCES) -pthread -o $@
TIDY_SOURCES += tools/examples/minirt.c tools/examples/pipeline.c
