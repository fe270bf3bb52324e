#!/usr/bin/env bats
# --measure sched and --measure stacks.

load helpers

setup() {
	common_setup
	need_root
}

# stalled_by HOW: the cause and the subject of the largest finding.
stalled_by() {
	"$PROFTRACE" --measure sched -o "$1.gz" -- "$BUILD/foreign/stall" "$1" && judge "$1.gz" &&
		"$PROFTRACE" report --json "$1.gz" | jq -r '.findings[0] | .cause + " " + .subject'
}

@test "a chain that is stalled in four ways gets four causes" {
	assert_equal "$(stalled_by copy)" 'copy copy'
	assert_equal "$(stalled_by worker)" 'busy_processor chore'
	assert_equal "$(stalled_by neighbour)" 'preempted hog'
	assert_contains "$(stalled_by sleep)" 'blocked'
}

@test "without sched, no time off the CPU is recorded" {
	"$PROFTRACE" -- "$BUILD/foreign/stall" sleep
	run -0 "$PROFTRACE" dump prof_0.gz
	[[ $output != *'blocked in the kernel'* ]]
}

# stacks: each wait's frames down to main, as a count and one line.
stacks() {
	"$PROFTRACE" dump prof_0.gz | sed -E 's/"(id|backtrace_id)":([0-9]+)/"id":"\2"/' | jq -rs '
		(map(select(.record == "BacktraceDesc") | { (.id): .text }) | add) as $texts |
		.[] | select(.record == "EventWaitInfo") | $texts[.id] | sub("(?<last>main [^\n]*)(\n.*)*"; .last) | gsub("\n"; " < ")' |
		sort | uniq -c | sed 's/^ *//'
}

at() {
	echo "(waits.c:$(grep -n -m 1 -F -- "$1" "$ROOT/tests/kernel_view/waits.c" | cut -d : -f 1))"
}

@test "stacks have names and lines without frame pointers, after the target has exited" {
	local program top
	top="inlined_wait $(at '/* the wait */') < wait_for_input $(at '/* the inlined call */')"
	for program in waits waits-sdt; do
		run -0 "$PROFTRACE" --force --measure stacks -- "$BUILD/foreign/$program"
		assert_contains "$output" '204 events fired, 204 written, 0 lost'
		run -0 stacks
		assert_equal "${#lines[@]}" 3
		[[ ${lines[0]} == "1 $top < huge_frame (waits.c:"*') < [incomplete stack]' ]]
		[[ ${lines[1]} == "50 $top < left_path (waits.c:"*") < main $(at 'left_path();')" ]]
		[[ ${lines[2]} == "50 $top < right_path (waits.c:"*") < main $(at 'right_path();')" ]]
		assert_equal "$("$PROFTRACE" dump prof_0.gz | grep -c BacktraceDesc)" 3
		judge prof_0.gz
	done
	run -0 "$PROFTRACE" report prof_0.gz
	assert_contains "$output" wait_for_input
}

@test "a stripped program's frames are given as offsets" {
	strip -o stripped "$BUILD/foreign/waits"
	"$PROFTRACE" --measure tasks,stacks -- ./stripped
	run -0 "$PROFTRACE" dump prof_0.gz
	assert_equal "$(grep -c '"BacktraceDesc".*"stripped+0x' <<<"$output")" 3
	assert_equal "$(grep -c 'incomplete stack' <<<"$output")" 1
}
