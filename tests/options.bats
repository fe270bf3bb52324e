#!/usr/bin/env bats
# What every subcommand's command line has in common.

load helpers

@test "version and --version print the version alone" {
	run -0 "$PROFTRACE" version
	[[ $output =~ ^proftrace\ [0-9]+\.[0-9]+\.[0-9]+$ ]]
	assert_equal "$("$PROFTRACE" --version)" "$output"
}

@test "an unknown command is a usage error that says how to trace a program" {
	run -2 --separate-stderr "$PROFTRACE" ./app
	assert_equal "$output" ""
	assert_contains "$stderr" "unknown command './app'; to trace a program, put -- before it"
}

@test "control characters in an argument do not reach the terminal" {
	run -2 "$PROFTRACE" $'\e[2Jx'
	assert_contains "$output" '\x1b[2Jx'
}

@test "a full disk under standard output is a failure" {
	version_to_full_disk() { "$PROFTRACE" version >/dev/full; }
	run -1 version_to_full_disk
	assert_contains "$output" "cannot write to standard output: No space left on device"
}
