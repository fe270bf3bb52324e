#!/usr/bin/env bats
# Every shell command of the manual. PAGES=docs/x.md picks pages.
# bats file_tags=plain

load helpers

export BATS_TEST_TIMEOUT=600

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	((EUID == 0)) && [[ -x $BUILD/realm/stencil ]] || return 0
	"$PROFTRACE" -o before.gz -- "$BUILD/realm/stencil"
	"$PROFTRACE" -o after.gz -- "$BUILD/realm/stencil"
	cp before.gz prof_0.gz
}

pages() {
	cd "$ROOT" && compgen -G "${PAGES:-docs/*.md}"
	[[ -n ${PAGES-} ]] || compgen -G '*.md'
}

# In a shell of its own, which stops at the first failure and ends what the page started.
run_page() {
	local folder=$BATS_TEST_TMPDIR/${1//\//-} preparation
	preparation=$ROOT/tests/docs/$(basename "$1" .md).sh
	mkdir "$folder"
	{
		echo 'bats_require_minimum_version() { :; }'
		printf '. %q\n' "$ROOT/tests/helpers.bash"
		echo 'common_setup; trap common_teardown EXIT'
		printf '. %q\n' "$ROOT/tests/docs/page.bash"
		[[ ! -e $preparation ]] || printf '. %q\n' "$preparation"
		awk -f "$ROOT/tests/docs/extract.awk" "$2"
	} >"$folder/script"
	BATS_TEST_TMPDIR=$folder timeout --kill-after 10 120 bash -e "$folder/script" \
		</dev/null >"$folder/output" 2>&1 3>&- && return
	echo "$1 failed with status $?, in $(grep -a '^--- the block' "$folder/output" | tail -n 1 | cut -c5-):"
	tail -n 15 "$folder/output"
	return 1
}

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
