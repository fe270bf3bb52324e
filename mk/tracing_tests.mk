# The programs that the tracer's own tests trace. They stand for users' programs, so no sanitizers.

TRACING := $(BUILD)/tracing
TRACING_HEADERS := $(wildcard include/*.h include/proftrace/*.h tests/tracing/*.h)
TRACING_COMPILE = mkdir -p $(@D) && $(CC) -std=gnu11 -D_GNU_SOURCE -Iinclude $(WARNINGS) -O2 -pthread
TRACING_SUBJECTS := $(addprefix $(TRACING)/,staged direct guarded)
TRACING_LIBRARIES := $(addprefix $(TRACING)/,libstaged1.so libstaged2.so libdirect3.so)

$(TRACING)/staged: private TRANSPORT := -flto=auto
$(TRACING)/direct: private TRANSPORT := -DPLAIN_SDT
$(TRACING)/guarded: private TRANSPORT := -DPLAIN_SDT -D_SDT_HAS_SEMAPHORES
$(TRACING_SUBJECTS): tests/tracing/subject.c tests/tracing/hazards.c $(TRACING_HEADERS)
	$(TRACING_COMPILE) $(TRANSPORT) $(filter %.c,$^) -o $@

$(TRACING)/libstaged%.so: tests/tracing/library.c $(TRACING_HEADERS)
	$(TRACING_COMPILE) -shared -fPIC -DNUMBER=$* $< -o $@

$(TRACING)/libdirect%.so: tests/tracing/library.c $(TRACING_HEADERS)
	$(TRACING_COMPILE) -shared -fPIC -DNUMBER=$* -DPLAIN_SDT $< -o $@

$(TRACING)/operands: tests/tracing/operands.c
	$(TRACING_COMPILE) $< -o $@

TEST_PROGRAMS += $(TRACING_SUBJECTS) $(TRACING_LIBRARIES) $(TRACING)/operands
TIDY_SOURCES += tests/tracing/subject.c tests/tracing/hazards.c
