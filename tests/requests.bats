#!/usr/bin/env bats
# Profiling requests as a program meets them. tests/unit/request_test.c has the measurements.

load helpers

# build_and_run COMPILER FLAG...
build_and_run() {
	need "$1"
	"$@" -Wall -Wextra -Wpedantic -Wshadow -Werror -DPROFTRACE_SHOW_WARNINGS -I"$ROOT/include" \
		"$ROOT"/tests/live/{requests,library}.c -pthread -o program && ./program
}

@test "requests work in C11 and C++11, across files, and compile away" {
	[[ -z ${SANITIZE-} ]] || skip "it builds its own programs"
	assert_equal "$(build_and_run gcc -std=c11 -O2)" "present 15, kind 1"
	assert_equal "$(build_and_run clang++ -x c++ -std=c++11)" "present 15, kind 1"
	assert_equal "$(build_and_run g++ -x c++ -std=c++11 -O2 -DPROFTRACE_DISABLE)" "no probes"
	assert_equal "$(nm program | grep -c proftrace)" 0
}

@test "the load balancer prints its ratio beside the best possible one" {
	run -0 "$BUILD/examples/balance"
	assert_contains "${lines[0]}" "the busiest worker sleeps 17 ms"
	[[ ${lines[2]} =~ ^[0-9.]+\ times\ as\ fast\;\ the\ sleeps\ allow\ 1.31$ ]]
	# Measured times depend on the machine's load, so the placement is checked on exact ones.
	seq 0 49 | awk '{ print $1 % 4 * 1000000 }' >exact
	run -0 "$BUILD/examples/balance" measured exact
	assert_contains "$output" "the busiest worker sleeps 13 ms"
}

@test "requests and a trace do not disturb each other" {
	need_root
	"$PROFTRACE" -o before.gz -- "$BUILD/examples/balance" round-robin times
	"$PROFTRACE" -o after.gz -- "$BUILD/examples/balance" measured times
	awk '$1 < (NR - 1) % 4 * 1e6 { exit 1 } END { exit NR != 50 }' times
	judge after.gz
	assert_equal "$("$PROFTRACE" report --json after.gz | jq '[.tasks[].count] | add')" 500
	"$PROFTRACE" diff before.gz after.gz | grep -E 'frame +range .* 10 '
}

@test "the second example reports its copies and instances" {
	run -0 "$BUILD/examples/transfers"
	assert_equal "$(cut -d, -f1 <<<"$output" | tr -s ' ')" "fill completed 4194304 bytes from none to host
copy completed 16384 bytes from host to staging
copy completed 262144 bytes from host to staging
copy completed 4194304 bytes from host to staging
late copy poisoned 4194304 bytes from host to staging
source completed 4194304 bytes in host
target completed 4194304 bytes in staging"
}
