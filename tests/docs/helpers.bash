# shellcheck shell=bash
# Running the commands of a page. With FULL=1, also its `sh full` blocks.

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
	preparation=$ROOT/tests/docs/$(basename "$1" .md)
	mkdir "$folder"
	{
		echo 'bats_require_minimum_version() { :; }'
		printf '. %q\n' "$ROOT/tests/helpers.bash"
		echo 'common_setup; trap common_teardown EXIT'
		printf '. %q\n' "$ROOT/tests/docs/page.bash"
		[[ ! -e $preparation.sh ]] || printf '. %q\n' "$preparation.sh"
		[[ -z ${FULL-} ]] || printf '. %q\n' "$preparation.full.sh"
		awk -v full="${FULL-}" -f "$ROOT/tests/docs/extract.awk" "$2"
	} >"$folder/script"
	BATS_TEST_TMPDIR=$folder timeout --kill-after 10 120 bash -e "$folder/script" \
		</dev/null >"$folder/output" 2>&1 3>&- && return
	echo "$1 failed with status $?, in $(grep -a '^--- the block' "$folder/output" | tail -n 1 | cut -c5-):"
	tail -n 15 "$folder/output"
	return 1
}
