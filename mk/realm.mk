# The Realm adapter and `make demo`. REALM_DIR is a Realm or Legion installation with a shared
# librealm, or the `legate` folder of a Python environment. The default is the set-up's copy.

# Nothing here is built with sanitizers, so both kinds of build share it.
REALM_BUILD := $(BUILD:%/sanitize=%)/realm
REALM_CHOICE := $(REALM_BUILD)/realm-dir

# It is remembered, so that a later `make install` does not go back to the default.
REALM_DIR ?= $(if $(filter clean,$(MAKECMDGOALS)),,$(file <$(REALM_CHOICE)))
export REALM_DIR

REALM_CACHED = $(or $(PROFTRACE_CACHE),/var/cache/proftrace)/realm-26.6.1
REALM_ROOT := $(abspath $(if $(REALM_DIR),$(wildcard $(REALM_DIR)),$(dir $(wildcard $(REALM_CACHED)/.complete))))
realm_find = $(if $(REALM_ROOT),$(firstword $(wildcard $(addprefix $(REALM_ROOT)/,$(1)))))
REALM_INCLUDE := $(dir $(call realm_find,include/realm.h include/legate/deps/realm.h))
REALM_LIBRARY := $(call realm_find,lib/librealm*.so lib64/librealm*.so lib/*-linux-gnu/librealm*.so)

ifneq ($(REALM_DIR),)
ifeq ($(and $(REALM_INCLUDE),$(REALM_LIBRARY)),)
$(error REALM_DIR=$(REALM_DIR) needs include/realm.h and lib/librealm.so; a Realm built as a static \
	library cannot be traced, so configure it with -DBUILD_SHARED_LIBS=ON. `REALM_DIR=` selects \
	the default again)
endif
endif

SETUP_test += tools/setup/realm.sh
SETUP_bench += tools/setup/legate.sh
SETUP_full += tools/setup/legate.sh

.PHONY: demo demo-run
demo: setup-build
ifneq ($(SETUP),no)
	@tools/setup/realm.sh
endif
	+@$(SUBMAKE) demo-run

ifeq ($(REALM_LIBRARY),)
demo-run:
	$(error no Realm is at hand; run `sudo make demo`, or give REALM_DIR)
else

REALM_ADAPTER := $(BUILD)/lib/libproftrace-realm.so
REALM_SOURCES := $(filter-out %/partitions.cc,$(wildcard tools/realm/*.cc))
REALM_OBJECTS := $(REALM_BUILD)/adapter.o $(REALM_BUILD)/partitions.o
REALM_CPPFLAGS := -std=c++17 -isystem $(REALM_INCLUDE)
REALM_ADAPTER_CPPFLAGS := $(REALM_CPPFLAGS) -Iinclude -I$(REALM_BUILD) -DPROFTRACE_STATIC_TLS -DNDEBUG
REALM_NO_GPU := $(REALM_BUILD)/no-gpu/libcuda.so.1

all: $(REALM_ADAPTER)

# Rewritten only when it would change, so that another REALM_DIR builds everything again.
REALM_CHOSEN := $(if $(REALM_DIR),$(REALM_ROOT))
ifneq ($(file <$(REALM_CHOICE)),$(REALM_CHOSEN))
.PHONY: $(REALM_CHOICE)
endif
$(REALM_CHOICE): $(REALM_LIBRARY)
	@mkdir -p $(@D)
	@echo $(REALM_CHOSEN) >$@

$(REALM_BUILD)/partitions.inc: tools/realm/partitions.awk $(REALM_CHOICE)
	nm -D --defined-only $(REALM_LIBRARY) | awk '/IndexSpace.*Profiling/ { print $$3 }' >$@.names
	c++filt <$@.names | paste $@.names - | awk -f $< >$@

$(REALM_BUILD)/legion.inc: tools/realm/legion.awk $(REALM_CHOICE)
	awk -f $< /dev/null $(wildcard $(addprefix $(REALM_INCLUDE),legion_defines.h \
		legion/kernel/metatask.h)) >$@

REALM_COMPILE = $(CXX) $(REALM_ADAPTER_CPPFLAGS) $(CPPFLAGS) $(WARNINGS) $(CXXFLAGS) -fPIC \
	-fvisibility=hidden -fvisibility-inlines-hidden -MMD -MP -c $< -o $@

# Its many functions are one call each, and not worth the time to optimise.
$(REALM_BUILD)/partitions.o: tools/realm/partitions.cc $(REALM_BUILD)/partitions.inc
	$(REALM_COMPILE) -Og -g0

# The rest is compiled as one file, because reading Realm's headers takes most of the time.
$(REALM_BUILD)/adapter.cc: $(REALM_SOURCES) $(REALM_CHOICE)
	printf '#include "%s" // NOLINT\n' $(notdir $(REALM_SOURCES)) >$@

$(REALM_BUILD)/adapter.o: $(REALM_BUILD)/adapter.cc $(REALM_BUILD)/legion.inc
	$(REALM_COMPILE) -Itools/realm -Wno-subobject-linkage

# Only the hooks. The weak copies of Realm's inline functions must not hide the program's own.
$(REALM_BUILD)/exports.map: $(REALM_OBJECTS)
	nm $^ | awk 'BEGIN { print "{ global:" } END { print "local: *; };" } \
		$$2 == "T" && $$3 ~ /^_ZNK?(5Realm|6Legion)/ { print $$3 ";" }' >$@

# A preloaded libstdc++.so would displace the newer one that a program brings, so ours is private.
$(REALM_ADAPTER): $(REALM_OBJECTS) $(REALM_BUILD)/exports.map
	@mkdir -p $(@D)
	$(CXX) -shared -pthread -static-libstdc++ $(LDFLAGS) $(REALM_OBJECTS) -ldl -o $@ \
		-Wl,-z,defs,--as-needed,--gc-sections,-soname,$(@F) \
		-Wl,--version-script=$(REALM_BUILD)/exports.map

$(REALM_NO_GPU): tools/realm/no_gpu.c
	@mkdir -p $(@D)
	$(CC) $(WARNINGS) $(CFLAGS) -shared -fPIC -Wl,-soname,$(@F) $< -o $@

# Programs find the stand-in through their run path, and only on a machine with no driver.
REALM_STAND_IN = $(if $(shell /sbin/ldconfig -p | grep -F libcuda.so.1),,$(abspath $(dir $(REALM_NO_GPU))))
REALM_PROGRAM = $(CXX) $(REALM_CPPFLAGS) $(WARNINGS) -O2 -pthread $< $(REALM_LIBRARY) -o $@ \
	-Wl,--disable-new-dtags,-rpath,$(dir $(REALM_LIBRARY))$(addprefix :,$(REALM_STAND_IN))

$(REALM_BUILD)/%: tools/realm/examples/%.cc $(REALM_CHOICE) $(REALM_NO_GPU)
	$(REALM_PROGRAM)

$(REALM_BUILD)/%: tests/realm/%.cc $(REALM_CHOICE) $(REALM_NO_GPU)
	$(REALM_PROGRAM)

# A test links the object again, with the adapter.
$(REALM_BUILD)/features.o: tests/realm/features.cc $(REALM_CHOICE)
	$(CXX) $(REALM_CPPFLAGS) $(WARNINGS) -O1 -c $< -o $@

$(REALM_BUILD)/features: $(REALM_BUILD)/features.o $(REALM_NO_GPU)
	$(REALM_PROGRAM) -Wl,--export-dynamic-symbol=exported_task

$(REALM_BUILD)/%: tools/bench/realm/%.cc $(REALM_CHOICE) $(REALM_NO_GPU)
	$(REALM_PROGRAM)

TEST_PROGRAMS += $(REALM_BUILD)/stencil $(REALM_BUILD)/features
BENCH_PROGRAMS += $(REALM_BUILD)/stencil $(REALM_BUILD)/empty_tasks

REALM_TIDY := $(REALM_BUILD)/adapter.cc
TIDY_SOURCES += $(REALM_TIDY)
$(BUILD)/lint/$(REALM_TIDY).tidy: private TIDY_FLAGS = $(REALM_ADAPTER_CPPFLAGS) -Itools/realm

demo-run: all $(REALM_BUILD)/stencil
	@tools/realm/demo.sh $(BUILD)/proftrace $(REALM_BUILD)

-include $(REALM_OBJECTS:.o=.d)
endif
