# Building and running tests. Fragments append the programs that bats tests need to TEST_PROGRAMS,
# and those that only tests/full needs to FULL_TEST_PROGRAMS.

SUPPORT_OBJECTS := $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard tests/support/*.c))
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/*_test.c))
FUZZERS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/fuzz/*_fuzz.c))
TEST_OBJECTS := $(SUPPORT_OBJECTS) $(patsubst $(BUILD)/%,$(BUILD)/obj/%.o,$(UNIT_TESTS) $(FUZZERS))

$(TEST_OBJECTS): private TRACER_CPPFLAGS += -Itests

$(BUILD)/support.a: $(SUPPORT_OBJECTS)
	@mkdir -p $(@D) && rm -f $@
	$(AR) rcs $@ $^

$(UNIT_TESTS) $(FUZZERS): $(BUILD)/%: $(BUILD)/obj/%.o $(BUILD)/support.a $(BUILD)/core.a
	@mkdir -p $(@D)
	$(CC) $(TRACER_CFLAGS) $(LDFLAGS) $^ $(TRACER_LIBS) -lcmocka -o $@

$(FUZZERS): private LDFLAGS += -fsanitize=fuzzer

.PHONY: test test-full fuzz test-programs full-test-programs
# Expanded late, since later fragments still append.
.SECONDEXPANSION:
test-programs: all $$(TEST_PROGRAMS)
full-test-programs: test-programs $$(FULL_TEST_PROGRAMS)

test: setup-test
	+@$(GIVE_BACK) tests/run

test-full: setup-full
	+@$(GIVE_BACK) tests/run --full

fuzz: setup-test
	+@FUZZ_SECONDS=$${FUZZ_SECONDS:-60} $(GIVE_BACK) tests/run tests/fuzz/*_fuzz.c

-include $(TEST_OBJECTS:.o=.d)
