#!/usr/bin/env bats
# The README's commands and both ways to install, as a plain user of a minimal Debian 12.

load ../helpers

export BATS_TEST_TIMEOUT=3600

# Building legion_prof again would add ten minutes. FRESH_CACHE=1 does so, with Debian's Rust.
[[ -n ${FRESH_CACHE-} ]] || export SHARED_CACHE=legion_prof-0.2603.0

setup() {
	common_setup
	need_root
	need git "$PROFTRACE_CACHE/debian-12/root"
}

# on MACHINE COMMAND
on() {
	"$ROOT/tests/full/in-debian-root.sh" "$BATS_FILE_TMPDIR/$1" "$2"
}

# new_machine NAME: one with a clone of the last commit.
new_machine() {
	mkdir -p "$BATS_FILE_TMPDIR/$1/home"
	git -c safe.directory='*' clone --quiet "file://$ROOT" "$BATS_FILE_TMPDIR/$1/home/proftrace"
}

# The stencil stands for the user's own Realm program.
assert_main_job_runs_on() {
	on "$1" 'sudo proftrace --env LD_LIBRARY_PATH=job -- job/stencil && test -O prof_0.gz'
	judge "$BATS_FILE_TMPDIR/$1/home/prof_0.gz"
	on "$1" 'proftrace report --json prof_0.gz' >report.json
	jq -e '.events.lost == 0 and ([.effects[].type] | contains(["make_valid", "fetch_metadata"]))' report.json
}

@test "sudo make demo does its own set-up, and leaves the checkout to its owner" {
	new_machine first
	run -0 on first 'cd proftrace && sudo make demo'
	assert_contains "$output" " 0 lost"
	assert_equal "$(on first 'find proftrace ! -user user')" ""
	on first 'cd proftrace && touch user/cli/main.c && make'
}

@test "sudo make test does its own set-up, and passes" {
	on first 'cd proftrace && sudo CI=true make test'
	assert_equal "$(on first 'find proftrace ! -user user')" ""
}

@test "installed from a clone, it runs the main job with the checkout gone" {
	on first 'cd proftrace && sudo make install && make deb && mkdir ../job && cp build/*.deb .. &&
		cp build/realm/stencil build/realm/no-gpu/libcuda.so.1 ../job && cd .. && rm -r proftrace'
	assert_main_job_runs_on first
}

@test "installed from the package, it runs the main job on a machine with no compiler" {
	local SHARED_CACHE
	mkdir -p "$BATS_FILE_TMPDIR/second/home"
	cp -r "$BATS_FILE_TMPDIR"/first/home/{job,*.deb} "$BATS_FILE_TMPDIR/second/home"
	SHARED_CACHE=$(basename "$PROFTRACE_CACHE"/realm-*/)
	export SHARED_CACHE
	on second 'sudo apt-get -qq update && sudo apt-get -qq install ./proftrace_*.deb && ! command -v cc'
	assert_main_job_runs_on second
}
