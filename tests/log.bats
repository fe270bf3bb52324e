#!/usr/bin/env bats
# dump, check and repair, and the logs that they make, against the real legion_prof.

load helpers

OLD_LEGION_PROF=$PROFTRACE_CACHE/legion_prof-0.2506.0/bin/legion_prof
# Its panics are expected here, and a backtrace takes long.
export RUST_BACKTRACE=0
EVERY_RECORD=$ROOT/tests/log/every-record.gz

count() {
	"$PROFTRACE" dump "$2" | grep -c "^{\"record\":\"$1\"" || true
}

facts() {
	"$PROFTRACE" dump "$1" | jq -r 'select(.text // "" | startswith("{\"proftrace\"")).text' |
		tail -n 1 | jq -r "$2"
}

# bats test_tags=plain
@test "check and legion_prof agree on a log that breaks each rule, and repair mends it" {
	local file rule effect
	need "$LEGION_PROF"
	"$BUILD/tests/log/rules" >cases
	assert_equal "$(cut -d' ' -f2 cases | sort -u | wc -l)" 32
	judge valid.gz
	while read -r file rule effect; do
		echo "$file"
		run -1 --separate-stderr "$PROFTRACE" check "$file"
		assert_equal "$(grep -Eo 'rule [a-z0-9-]+' <<<"$output" | sort -u)" "rule $rule"
		if (ulimit -c 0 && archive "$file") 2>/dev/null; then
			assert_equal "$effect" misdraws
		else
			assert_equal "$effect" fails
		fi
		"$PROFTRACE" repair "$file" -o mended.gz --force
		judge_partial mended.gz
	done <cases
}

@test "check names the file, the record and the rule, across several logs" {
	"$BUILD/tests/log/rules" >/dev/null
	run -1 "$PROFTRACE" check instant-copy.gz
	assert_equal "${lines[0]}" "instant-copy.gz: record 62 (CopyInfo): rule 11: it takes no time"
	cp valid.gz twin.gz
	run -1 "$PROFTRACE" check valid.gz twin.gz
	assert_contains "$output" "twin.gz: record 37 (TaskInfo): rule 12"
	assert_contains "$output" "name every log of one run and no other"
}

@test "dump gives the same values as legion_prof for a record of every type" {
	need "$LEGION_PROF"
	"$BUILD/tests/log/rules" >/dev/null
	"$PROFTRACE" dump valid.gz | tail -n +2 >ours
	assert_equal "$(jq -r .record ours | sort -u | wc -l)" 68
	# The keys differ, and so does the way in which it prints "none" and a privilege.
	numbers() {
		grep -v PhysicalInstanceUsage | sed -E 's/"[^"]*"//g' | grep -Eo -- '-?[1-9][0-9]*|true'
	}
	"$LEGION_PROF" dump valid.gz | grep '^{' | numbers >theirs
	numbers <ours | diff - theirs
	assert_equal "$(jq -r 'select(.record == "TaskKind").name' ours)" $'say "hé"\n</script>'
	assert_equal "$(jq -c 'select(.redop == 77) | [.stop, .index, .privilege]' ours)" '[null,-1,4]'
	assert_equal "$("$PROFTRACE" dump not-utf8.gz | jq -r 'select(.record == "TaskKind").name')" '\xff'
}

@test "logs that an earlier release wrote still open whole" {
	local log=$ROOT/tests/log/release-0.1.0.gz
	judge "$log"
	judge "$EVERY_RECORD"
	assert_equal "$("$PROFTRACE" dump "$EVERY_RECORD" | wc -l)" 80
	"$PROFTRACE" dump "$log" | tail -n +2 | jq -r .record | sort | uniq -c |
		diff - "${log%.gz}.counts"
	assert_equal "$(facts "$log" '[.fired > 0, .fired == .written, .lost, .provisional] | @csv')" \
		true,true,0,false
	"$PROFTRACE" report --json "$log" | jq -e '.events.lost == 0 and .critical_path.length_ns > 0'
}

@test "plain logs and pipes are read, and several gzip members are noticed and joined" {
	gzip -dc "$EVERY_RECORD" >plain
	"$PROFTRACE" check plain
	"$PROFTRACE" check <(cat "$EVERY_RECORD")
	{ head -c 9000 plain | gzip && tail -c +9001 plain | gzip; } >two.gz
	run -1 "$PROFTRACE" check two.gz
	assert_contains "$output" "several gzip members"
	"$PROFTRACE" repair two.gz
	gzip -dc two.repaired.gz | cmp - plain
}

@test "what is not a readable log gets one line with the cause" {
	refused() {
		run -1 "$PROFTRACE" "$1" "$2"
		assert_equal "${#lines[@]}" 1
		assert_contains "$output" "$3"
	}
	gzip -dc "$EVERY_RECORD" | sed '1s/1012/1013/' >newer
	head -c -20 "$EVERY_RECORD" >cut.gz
	echo "not a log" >text
	touch empty
	for command in dump check repair; do
		refused "$command" newer "format 1013, and this proftrace reads formats 1008 to 1012"
		refused "$command" text "not a binary Legion Prof log"
		refused "$command" absent "No such file"
		refused "$command" . "Is a directory"
		run -2 "$PROFTRACE" "$command"
	done
	refused check empty "it is empty"
	refused check cut.gz "it is cut off; \`proftrace repair\`"
	assert_equal "$(echo ./*.repaired.gz)" './*.repaired.gz'
}

# bats test_tags=plain
@test "repair makes a log that opens from a cut at any place, and says what is missing" {
	local file size cut
	"$BUILD/tests/log/pieces" whole 1 ours.gz
	gzip -dc "$EVERY_RECORD" >foreign
	for file in ours.gz foreign; do
		size=$(stat -c %s "$file")
		for cut in 0 1 200 $((size / 2)) $((size - 2500)) $((size - 1700)) $((size - 1100)) \
			$((size - 600)) $((size - 1)); do
			head -c "$cut" "$file" >cut.gz
			run -0 "$PROFTRACE" repair cut.gz --force
			assert_contains "$output" "is missing"
			judge_partial cut.repaired.gz
			assert_equal "$(facts cut.repaired.gz '.repaired and (.missing | length > 0)')" true
		done
	done
	head -c -1 ours.gz >cut.gz
	"$PROFTRACE" repair cut.gz --force
	assert_equal "$(count TaskInfo cut.repaired.gz)" "$(count TaskInfo ours.gz)"
}

@test "a second repair keeps what the first found missing" {
	local first
	"$BUILD/tests/log/pieces" whole 1 ours.gz
	head -c 30000 ours.gz >cut.gz
	"$PROFTRACE" repair cut.gz -o once.gz
	first=$(facts once.gz .missing)
	assert_contains "$first" "it is cut off"
	run -0 "$PROFTRACE" repair once.gz -o twice.gz
	assert_contains "$output" "once.gz already says: $first"
	assert_equal "$(facts twice.gz .missing)" "$first"
	head -c 20000 once.gz >shorter.gz
	"$PROFTRACE" repair shorter.gz
	assert_contains "$(facts shorter.repaired.gz .missing)" "$first; it is cut off"
}

@test "after a full disk the log opens as it is, and repair says from when it lacks events" {
	run prlimit --fsize=60000 "$BUILD/tests/log/pieces" whole 1 full.gz
	assert_contains "$output" "cannot write full.gz"
	judge_partial full.gz
	assert_equal "$(facts full.gz .provisional)" true
	run -0 "$PROFTRACE" repair full.gz
	assert_contains "$output" "the tracer did not finish it, so whatever happened after"
	assert_equal "$(count TaskInfo full.repaired.gz)" "$(count TaskInfo full.gz)"
	judge_partial full.repaired.gz
}

@test "repair overwrites nothing without --force, never its input, and leaves no half log" {
	cp "$EVERY_RECORD" log.gz
	echo precious >out.gz
	run -1 "$PROFTRACE" repair log.gz -o out.gz
	assert_contains "$output" --force
	assert_equal "$(<out.gz)" precious
	ln log.gz link.gz
	run -1 "$PROFTRACE" repair log.gz -o link.gz --force
	cmp log.gz "$EVERY_RECORD"
	"$BUILD/tests/log/pieces" whole 1 large.gz
	run -1 prlimit --fsize=16384 "$PROFTRACE" repair large.gz -o small.gz
	assert_contains "$output" "ulimit -f"
	run -1 prlimit --fsize=16384 "$PROFTRACE" repair large.gz -o out.gz --force
	assert_equal "$(<out.gz)" precious
	run -2 "$PROFTRACE" repair log.gz -o -
	assert_equal "$(echo *)" "large.gz link.gz log.gz out.gz"
}

@test "a signal leaves the old logs as they were, and no part of the new ones" {
	local node signal
	mkdir out
	for node in 0 1 2; do
		"$BUILD/tests/export/sample_log" "$node.gz" small "$node"
	done
	echo precious >out/0.gz
	# Nobody reads it, so repair stops there, with the other two written.
	mkfifo out/2.gz
	for signal in HUP INT TERM; do
		start "$PROFTRACE" repair 0.gz 1.gz 2.gz -o out --force
		wait_until test -e out/1.gz
		kill "-$signal" "$PID"
		finish "$PID" $((128 + $(kill -l "$signal")))
		assert_equal "$(echo out/*)" "out/0.gz out/2.gz"
		assert_equal "$(<out/0.gz)" precious
	done
}

@test "rotated pieces and a flight recorder's save each open alone, with names and causes" {
	local piece
	"$BUILD/tests/log/pieces" rotate 2 run.gz >files
	"$BUILD/tests/log/pieces" last 2 saved.gz >>files
	(($(wc -l <files) > 3))
	while read -r piece; do
		judge "$piece"
	done <files
	archive_text | grep -q clipped
}

@test "pieces of one node are checked, repaired and cut one by one; two runs are refused" {
	local piece start
	mkdir out
	"$BUILD/tests/log/pieces" rotate 2 run.gz >files
	run -0 "$PROFTRACE" check run.*.gz
	assert_contains "$output" "in $(wc -l <files) logs keep every rule"
	"$PROFTRACE" repair run.*.gz -o out
	while read -r piece; do
		assert_equal "$(count TaskInfo "out/$piece")" "$(count TaskInfo "$piece")"
		"$PROFTRACE" check "out/$piece"
	done <files
	start=$(facts run.0003.gz .start_ns)
	"$PROFTRACE" export --from $((start - 100000))ns --to $((start + 100000))ns run.*.gz
	assert_equal "$(echo ./*.window.gz)" "./run.0002.window.gz ./run.0003.window.gz"
	judge run.0002.window.gz
	judge run.0003.window.gz

	"$BUILD/tests/log/pieces" whole 1 a.gz
	"$BUILD/tests/log/pieces" whole 2 b.gz
	run -1 "$PROFTRACE" repair a.gz b.gz
	assert_contains "$output" "a.gz and b.gz are both node 0"
	run -1 "$PROFTRACE" export --to 1 a.gz run.0001.gz
	assert_contains "$output" "are both node 0"
}

@test "format 1011 becomes one that a release opens, and 1008 opens in legion_prof 0.2506" {
	need "$OLD_LEGION_PROF" "$LEGION_PROF"
	"$BUILD/tests/log/pieces" whole 4 new.gz
	"$PROFTRACE" repair new.gz --log-version 1011 -o 1011.gz
	run ! archive 1011.gz
	"$PROFTRACE" repair 1011.gz -o 1012.gz
	judge 1012.gz
	for log in "$EVERY_RECORD" new.gz; do
		"$PROFTRACE" repair "$log" --log-version 1008 -o 1008.gz --force
		run -0 "$OLD_LEGION_PROF" statistics 1008.gz
		[[ $output != *'detected a cycle'* && $output != *'was not present'* ]]
		assert_equal "$(grep Invocations <<<"$output" | sort)" \
			"$("$LEGION_PROF" statistics "$log" | grep Invocations | sort)"
	done
	assert_equal "$(count ExternalEventInfo 1008.gz)" \
		$(($(count ExternalEventInfo new.gz) + $(count MakeValidInfo new.gz) + $(count FetchMetadataInfo new.gz)))
}

# bats test_tags=plain
@test "a build with zlib alone writes and reads the same logs" {
	cc -O1 -I"$ROOT/user" "$ROOT/user/log/deflate.c" -c -o deflate.o
	cc deflate.o "$BUILD/obj/tests/log/flood.o" "$BUILD"/{support,core}.a \
		-ljson-c -lz -lm -pthread -o flood
	./flood 50000 zlib.gz
	"$BUILD/tests/log/flood" 50000 usual.gz
	cmp <(gzip -dc zlib.gz) <(gzip -dc usual.gz)
	cc deflate.o "$BUILD"/obj/user/cli/{main,command,help,check,repair}.o "$BUILD/core.a" \
		-ljson-c -lz -lm -pthread -o proftrace
	./proftrace check usual.gz
	head -c 500000 usual.gz >cut.gz
	./proftrace repair cut.gz
	(($(count TaskInfo cut.repaired.gz) > 20000))
}
