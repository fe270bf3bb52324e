#!/usr/bin/env bats
# The timeline page, in real Chromium.

load helpers
load export/helpers

@test "view: clicks, marks, zoom and search work, and markup stays text" {
	sample '<i>.gz' small 0
	judge_partial '<i>.gz'
	"$PROFTRACE" view '<i>.gz'
	browse small '<i>.html'
}

@test "view: one task in a million can be found and clicked" {
	[[ $BUILD != */sanitize ]] || skip "the page is the same as in the normal build"
	sample prof_0.gz many 1000000
	"$PROFTRACE" view prof_0.gz
	browse million prof_0.html
}

@test "view: past --max-items it summarises, says so, and still counts every task" {
	sample prof_0.gz many 20000
	run -0 "$PROFTRACE" view --max-items 2000 prof_0.gz
	[[ $output =~ summarised\ [0-9]+\ items\ as\ ([0-9]+) ]]
	((BASH_REMATCH[1] <= 2000 && BASH_REMATCH[1] > 500))
	browse summary prof_0.html
}

@test "view: a window of two nodes' logs is merged and clipped" {
	sample prof_0.gz small 0
	sample prof_1.gz small 1
	"$PROFTRACE" view prof_1.gz prof_0.gz --from 250us --to 0.55ms -o - >page.html
	browse windowOfTwoNodes page.html
}

@test "view: hundreds of overlapping tasks are overlaid, not dropped" {
	sample prof_0.gz tangle 1
	"$PROFTRACE" view prof_0.gz
	browse tangle prof_0.html
	"$PROFTRACE" view prof_0.gz --max-items 1 -o tiny.html
}

@test "view: drawing by the pixel agrees with drawing every span" {
	need node
	node "$ROOT/tests/export/pixels.mjs"
}

@test "view: it replaces a file only with --force, and only with a whole page" {
	sample prof_0.gz small 0
	echo mine >prof_0.html
	refused 1 "prof_0.html exists; pass --force" view prof_0.gz
	refused 1 "missing.gz" view missing.gz --force -o prof_0.html
	(
		ulimit -f 8
		refused 1 "cannot write prof_0.html: File too large" view prof_0.gz --force
		refused 1 "cannot write new.html: File too large" view prof_0.gz -o new.html
	)
	assert_equal "$(cat prof_0.html)" mine
	assert_equal "$(echo *)" "prof_0.gz prof_0.html"
	chmod 640 prof_0.html
	ln -s prof_0.html link.html
	"$PROFTRACE" view prof_0.gz --force -o link.html
	[[ -L link.html ]]
	assert_equal "$(head -n 1 prof_0.html)" "<!doctype html>"
	assert_equal "$(stat -c %a prof_0.html)" 640
	rm prof_0.html
	refused 1 "link.html exists; pass --force" view prof_0.gz -o link.html
	"$PROFTRACE" view prof_0.gz --force -o link.html
	[[ -s link.html ]]
}

@test "view: mistakes get one line with the cause" {
	sample prof_0.gz small 0
	refused 2 "name at least one log" view
	refused 2 "--from must be earlier than --to" view prof_0.gz --from 2 --to 1
	refused 2 "--max-items must be at least 1" view prof_0.gz --max-items 0
	refused 1 "nothing happens in that window; the run lasts from 0 ns to 1.00 ms" view prof_0.gz --from 5
	refused 1 "is one of the logs" view prof_0.gz --force -o ./prof_0.gz
	refused 1 "No such file or directory" view prof_0.gz -o no/page.html
	refused 1 "Is a directory" view prof_0.gz -o .
	refused 1 "No space left on device" view prof_0.gz -o /dev/full
	assert_equal "$(echo *)" prof_0.gz
}
