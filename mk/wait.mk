# The library that holds a launched command until the tracer has attached.

all: $(BUILD)/lib/libproftrace-wait.so

$(BUILD)/lib/libproftrace-wait.so: tools/wait/wait.c $(wildcard include/proftrace/*.h)
	@mkdir -p $(@D)
	$(CC) -std=c11 $(WARNINGS) $(CFLAGS) -Iinclude -fPIC -shared $(LDFLAGS) $< -o $@

TIDY_SOURCES += tools/wait/wait.c
