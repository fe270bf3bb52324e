# Logs are compressed with ISA-L where it is installed, and otherwise, or with ISAL=no, with zlib.

ISAL ?= $(shell $(CC) $(CPPFLAGS) -E -include isa-l/igzip_lib.h -x c /dev/null >/dev/null 2>&1 && echo yes)
ISAL := $(ISAL)

TRACER_LIBS += $(if $(filter yes,$(ISAL)),-lisal) -lz
SETUP_test += tools/setup/legion_prof_old.sh

# The stamp's name holds the choice, so that changing it compiles the one file again.
DEFLATE_STAMP := $(BUILD)/gen/isal-$(or $(filter yes,$(ISAL)),no).stamp
$(BUILD)/obj/user/log/deflate.o: $(DEFLATE_STAMP)
$(BUILD)/obj/user/log/deflate.o: private TRACER_CPPFLAGS += $(if $(filter yes,$(ISAL)),-DHAVE_ISAL)

$(DEFLATE_STAMP):
	@mkdir -p $(@D) && rm -f $(@D)/isal-*.stamp && touch $@

LOG_PROGRAMS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/log/*.c))
TEST_PROGRAMS += $(LOG_PROGRAMS)
BENCH_PROGRAMS += $(BUILD)/tests/log/flood

$(LOG_PROGRAMS): $(BUILD)/%: $(BUILD)/obj/%.o $(BUILD)/support.a $(BUILD)/core.a
	@mkdir -p $(@D)
	$(CC) $(TRACER_CFLAGS) $(LDFLAGS) $^ $(TRACER_LIBS) -o $@

$(BUILD)/obj/tests/log/%.o: private TRACER_CPPFLAGS += -Itests
-include $(wildcard $(BUILD)/obj/tests/log/*.d)
TIDY_SOURCES += $(wildcard tests/log/*.c)
