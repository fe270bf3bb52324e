# Programs for the tests of spans, MPI jobs, time off the CPU and stacks.

FOREIGN := $(BUILD)/foreign
FOREIGN_HEADERS := $(wildcard include/*.h include/proftrace/*.h)
FOREIGN_FLAGS = -O2 -g -fomit-frame-pointer $(WARNINGS) -Iinclude -pthread

TEST_PROGRAMS += $(addprefix $(FOREIGN)/,shop ranks stall waits waits-sdt)
TIDY_SOURCES += tests/foreign/shop.c $(wildcard tests/kernel_view/*.c)

$(FOREIGN)/shop: tests/foreign/shop.c
$(FOREIGN)/stall: tests/kernel_view/stall.c
$(FOREIGN)/waits: tests/kernel_view/waits.c
$(FOREIGN)/waits-sdt: tests/kernel_view/waits.c
$(FOREIGN)/waits-sdt: private CC = clang -DPLAIN_SDT
$(FOREIGN)/ranks: tests/foreign/ranks.c
$(FOREIGN)/ranks: private CC = mpicc

$(addprefix $(FOREIGN)/,shop ranks stall waits waits-sdt): $(FOREIGN_HEADERS)
	@mkdir -p $(@D)
	$(CC) $(FOREIGN_FLAGS) $(filter %.c,$^) -o $@
