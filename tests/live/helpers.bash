# shellcheck shell=bash
# Shared by the tests of top and status. Load it after helpers.

SUBJECT=$BUILD/live/subject

# set_scene NAME [PREFIX...]: starts the subject, and sets $PID.
set_scene() {
	start "${@:2}" "$SUBJECT" "$1" >"$1.out"
	wait_for_line "$1.out" '^ready'
}

# holds FILE JQ_ARGUMENT...: the filter is true of the file.
holds() {
	jq -e "${@:2}" "$1" >/dev/null || fail "false: ${*:2}"$'\n'"$(head -c 4000 "$1")"
}

# Sets $NOBODY to a prefix that drops root, and points $PROFTRACE and $SUBJECT at copies for it.
become_nobody() {
	# shellcheck disable=SC2034
	NOBODY=(setpriv --reuid=65534 --regid=65534 --clear-groups)
	PUBLIC=$(mktemp -d /tmp/proftrace-test.XXXXXX)
	cp "$PROFTRACE" "$SUBJECT" "$BUILD/live/liblibrary.so" "$PUBLIC"
	chmod -R a+rwX "$PUBLIC"
	PROFTRACE=$PUBLIC/proftrace
	SUBJECT=$PUBLIC/subject
}

teardown() {
	local pane
	if [[ -S $BATS_TEST_TMPDIR/tmux ]]; then
		# A hang-up's SIGCONT can leave the sanitizer's check at exit spinning for ever.
		for pane in $(tmux -S "$BATS_TEST_TMPDIR/tmux" list-panes -aF '#{pane_pid}'); do
			kill -KILL -- "-$pane" || true
		done
		tmux -S "$BATS_TEST_TMPDIR/tmux" kill-server || true
	fi
	common_teardown
	[[ -z ${PUBLIC-} ]] || rm -r "$PUBLIC"
}
