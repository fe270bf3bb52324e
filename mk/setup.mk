# `make setup-GROUP` installs the packages in tools/setup/packages/GROUP/, then runs the scripts that
# fragments append to SETUP_GROUP. A group includes those it depends on. SETUP=no skips it all.

PROFTRACE_CACHE ?= /var/cache/proftrace
LEGION_PROF ?= $(PROFTRACE_CACHE)/legion_prof-0.2603.0/bin/legion_prof
export PROFTRACE_CACHE LEGION_PROF

SETUP_test += tools/setup/linters.sh tools/setup/legion_prof.sh
SETUP_full += tools/setup/kernels.sh tools/setup/debian_root.sh tools/setup/slurm.sh

# For the recipe of a target that depends on a set-up: `+$(SUBMAKE) TARGET`. The new make sees what
# was just installed, uses every core, and leaves no root-owned file behind.
GIVE_BACK := tools/setup/give-back.sh
JOBS = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))
SUBMAKE = $(GIVE_BACK) $(MAKE) --silent --no-print-directory $(JOBS)

SETUP_TARGETS := setup-build setup-test setup-bench setup-full
.PHONY: setup $(SETUP_TARGETS)
setup-test: setup-build
setup-bench setup-full: setup-test

# All that `make` can use: the packages, and a Realm to build its adapter against.
setup: setup-build
ifneq ($(SETUP),no)
	@$(if $(REALM_DIR),,tools/setup/realm.sh)
endif

$(SETUP_TARGETS): setup-%:
ifneq ($(SETUP),no)
	@tools/setup/packages.sh $*
	@$(foreach script,$(SETUP_$*),$(script) &&) true
	@test $* != build -o -e $(BUILD)/proftrace || echo "the first build takes a few minutes" >&2
endif
