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

commands() {
	"$PROFTRACE" --help | sed -n '/^Commands/,/^$/s/^  \([a-z]*\) .*/\1/p'
}

@test "every command has help on standard output" {
	assert_contains "$(commands)" report
	for command in "" $(commands); do
		run -0 --separate-stderr "$PROFTRACE" ${command:+"$command"} --help
		assert_contains "${lines[0]}" "Usage: proftrace $command"
		assert_equal "$stderr" ""
		assert_equal "$("$PROFTRACE" ${command:+"$command"} -h)" "$output"
	done
}

@test "every command refuses an unknown option, and points to its own help" {
	for command in $(commands); do
		run -2 "$PROFTRACE" "$command" --no-such-option
		assert_contains "$output" "unknown option --no-such-option; see \`proftrace $command --help\`"
		run -2 "$PROFTRACE" "$command" -%
		assert_contains "$output" "unknown option -%"
	done
}

@test "a missing, malformed or huge value is named, before any command starts" {
	run -2 "$PROFTRACE" --ring-size
	assert_contains "$output" "--ring-size needs a value"
	run -2 "$PROFTRACE" --ring-size lots -- touch ran
	assert_contains "$output" "--ring-size needs a size such as 512K, 64M or 1G, not 'lots'"
	run -2 "$PROFTRACE" --ring-size=99999999T -- touch ran
	assert_contains "$output" "'99999999T' is too large for --ring-size"
	run -2 "$PROFTRACE" -d 5m -- touch ran
	assert_contains "$output" "needs a time such as"
	[[ ! -e ran ]]
}

@test "options after -- are the command's own" {
	need_root
	run -0 --separate-stderr "$PROFTRACE" --ring-size "1 mib" -d 1MIN -- printf '[%s]' --help -o ''
	assert_equal "$output" "[--help][-o][]"
}
