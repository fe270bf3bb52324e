#!/usr/bin/env bats
# The tests tagged `core`, on Debian 12's kernels.

load ../helpers

export BATS_TEST_TIMEOUT=3600

core_tests_pass_on() {
	local files
	[[ $(uname -m) == x86_64 ]] || skip "the guests run the host's programs, and are x86-64"
	need qemu-system-x86_64 "$PROFTRACE_CACHE/linux-$1/vmlinuz"
	mapfile -t files < <(grep -lE '^# bats (file|test)_tags=.*\bcore\b' "$ROOT"/tests/*.bats)
	# shellcheck disable=SC2016
	run -0 env CI=true WAIT_SECONDS=300 BATS_TEST_TIMEOUT=900 "$ROOT/tests/full/in-qemu.sh" "$1" \
		bash -c 'uname -r && bats --tap --print-output-on-failure --filter-tags core "$@"' - "${files[@]}"
	assert_equal "${lines[0]:0:${#1}+1}" "$1."
	assert_contains "$output" "ok 1 "
}

@test "the core tests pass on Linux 6.1" {
	core_tests_pass_on 6.1
}

@test "the core tests pass on Linux 6.12" {
	core_tests_pass_on 6.12
}
