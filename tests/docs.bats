#!/usr/bin/env bats
# Every shell command of the manual. PAGES=docs/x.md picks pages.
# bats file_tags=plain

load helpers
load docs/helpers

@test "every shell command in the manual works" {
	local page failed=0
	need_root
	need "$BUILD/realm/stencil"
	[[ -n $(pages) ]]
	for page in $(pages); do
		run_page "$page" "$ROOT/$page" || failed=1
	done
	((!failed))
}

@test "a page with a failing command fails, by its line" {
	need_root
	need "$BUILD/realm/stencil"
	printf '%s\n' '```sh' 'proftrace check prof_0.gz' '```' '```sh' 'proftrace --no-such' true '```' >page
	run -1 run_page wrong.md page
	assert_contains "$output" "wrong.md failed with status 2, in the block at line 5"
}

@test "every link between pages leads to a file" {
	local page target broken=
	for page in $(pages); do
		while read -r target; do
			[[ -e $ROOT/$(dirname "$page")/$target ]] || broken+=" $page:$target"
		done < <(grep -oP '\]\(\K(?!\w+:)[^)#]+' "$ROOT/$page")
	done
	assert_equal "$broken" ""
}
