# `make` builds the tracer. Each file in mk/ adds the rules of one other part.

VERSION := 0.1.0
BUILD ?= build$(if $(SANITIZE),/sanitize)
# One spelling: an object's list of headers applies only under the name with which it was built.
override BUILD := $(subst $(CURDIR)/,,$(BUILD))

CFLAGS ?= -O2 -g
CXXFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Werror
SANITIZERS := $(if $(SANITIZE),-fsanitize=address -fsanitize=undefined -fno-sanitize-recover=all)

# Fragments append to these.
TRACER_CPPFLAGS = -D_GNU_SOURCE -DPROFTRACE_VERSION='"$(VERSION)"' -Iinclude -Iuser -I$(BUILD)/gen
TRACER_LIBS = -ljson-c -lm
TRACER_CFLAGS = -std=gnu11 $(WARNINGS) -pthread $(SANITIZERS) $(CFLAGS)

CLI_OBJECTS := $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard user/cli/*.c))
CORE_SOURCES := $(filter-out user/cli/%,$(wildcard user/*/*.c))
CORE_OBJECTS := $(CORE_SOURCES:%.c=$(BUILD)/obj/%.o)

.PHONY: all clean
.DELETE_ON_ERROR:
all: $(BUILD)/proftrace

include $(sort $(wildcard mk/*.mk))

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(TRACER_CPPFLAGS) $(CPPFLAGS) $(TRACER_CFLAGS) -MMD -MP -c $< -o $@

# Everything but the command line, so that unit tests link what they need.
$(BUILD)/core.a: $(CORE_OBJECTS)
	@rm -f $@
	$(AR) rcs $@ $^

$(BUILD)/proftrace: $(CLI_OBJECTS) $(BUILD)/core.a
	$(CC) $(TRACER_CFLAGS) $(LDFLAGS) $^ $(TRACER_LIBS) -o $@

clean:
	rm -rf $(BUILD)

-include $(CLI_OBJECTS:.o=.d) $(CORE_OBJECTS:.o=.d)
