# The OpenMP adapter. It is loaded into other people's programs, so it never has sanitizers.

OPENMP_INCLUDE ?= $(shell clang -print-resource-dir 2>/dev/null)/include
OPENMP_ADAPTER := $(BUILD)/lib/libproftrace-openmp.so
OPENMP_SOURCES := $(wildcard tools/openmp/*.c)
# The runtime chooses the callbacks' parameters.
OPENMP_FLAGS = -std=gnu11 -D_GNU_SOURCE -DPROFTRACE_STATIC_TLS -Iinclude -Iuser \
	-idirafter $(OPENMP_INCLUDE) $(WARNINGS) -Wno-unused-parameter

# -z initfirst: see libgomp.c.
$(OPENMP_ADAPTER): $(OPENMP_SOURCES) user/base/idmap.c user/base/vec.c \
		$(wildcard tools/openmp/*.h user/base/*.h include/*.h include/proftrace/*.h)
	@mkdir -p $(@D)
	$(CC) $(OPENMP_FLAGS) $(CPPFLAGS) $(CFLAGS) -flto=auto -fPIC -fvisibility=hidden \
		-ftls-model=initial-exec -shared -pthread -static-libgcc -Wl,--exclude-libs,ALL \
		-Wl,-z,initfirst,-z,nodelete,-z,defs $(LDFLAGS) \
		$(filter %.c,$^) -o $@

ifneq ($(wildcard $(OPENMP_INCLUDE)/omp-tools.h),)
all: $(OPENMP_ADAPTER)
endif

OPENMP_PROGRAM = mkdir -p $(@D) && $(1) -std=gnu11 $(WARNINGS) -O2 -g -fopenmp $< -lm -o $@

$(BUILD)/openmp/cholesky-clang $(BUILD)/openmp/cholesky-gcc: $(BUILD)/openmp/cholesky-%: \
		tools/examples/openmp_cholesky.c
	$(call OPENMP_PROGRAM,$*)

$(BUILD)/openmp/%-clang: tests/openmp/%.c
	$(call OPENMP_PROGRAM,clang -fno-optimize-sibling-calls)

$(BUILD)/openmp/%-gcc: tests/openmp/%.c
	$(call OPENMP_PROGRAM,gcc -fno-optimize-sibling-calls)

TEST_PROGRAMS += $(OPENMP_ADAPTER) $(addprefix $(BUILD)/openmp/,cholesky-clang cholesky-gcc \
	constructs-clang constructs-gcc offload-gcc scan-gcc)
BENCH_PROGRAMS += $(OPENMP_ADAPTER) $(BUILD)/openmp/cholesky-clang

TIDY_SOURCES += $(OPENMP_SOURCES)
$(OPENMP_SOURCES:%=$(BUILD)/lint/%.tidy): private TIDY_FLAGS = $(OPENMP_FLAGS)
