# shellcheck shell=bash
# Loaded by every bats file. Each test starts in an empty folder of its own. A file that defines its
# own setup or teardown calls common_setup or common_teardown from it.

bats_require_minimum_version 1.8.0
. "$(dirname "${BASH_SOURCE[0]}")/environment.bash"

# Seconds. A file with longer tests exports higher values after `load helpers`.
BATS_TEST_TIMEOUT=${BATS_TEST_TIMEOUT:-180}
WAIT_SECONDS=${WAIT_SECONDS:-60}

common_setup() {
	mkdir "$BATS_TEST_TMPDIR/work"
	cd "$BATS_TEST_TMPDIR/work" || return
	STARTED=()
}

common_teardown() {
	local pid log
	# Each leads a process group, which holds whatever it started in turn.
	for pid in "${STARTED[@]}"; do
		kill -KILL -- "-$pid" 2>/dev/null || true
		wait "$pid" 2>/dev/null || true
	done
	# bats shows this only for a test that failed.
	for log in "$BATS_TEST_TMPDIR"/tracer.*; do
		[[ ! -s $log ]] || tail -v -n 40 "$log"
	done
}

setup() {
	common_setup
}

teardown() {
	common_teardown
}

fail() {
	echo "$*" >&2
	return 1
}

assert_equal() {
	[[ $1 == "$2" ]] || fail "expected '$2', got '$1'"
}

assert_contains() {
	[[ $1 == *"$2"* ]] || fail "expected '$2' in: $1"
}

# unavailable REASON: skips the test, except in CI, where the set-up should have provided everything.
unavailable() {
	[[ -n ${CI-} ]] || skip "$1"
	fail "$1"
}

# need TOOL_OR_PATH...
need() {
	local tool
	for tool in "$@"; do
		[[ $tool == /* && -e $tool ]] || command -v "$tool" >/dev/null ||
			unavailable "$tool is missing; \`sudo make setup-full\` installs it" || return
	done
}

need_root() {
	((EUID == 0)) || unavailable "this needs root"
}

# wait_until COMMAND...: repeats it until it succeeds.
wait_until() {
	local deadline=$((SECONDS + WAIT_SECONDS))
	until "$@"; do
		((SECONDS < deadline)) || fail "still false after $WAIT_SECONDS s: $*" || return
		sleep "${POLL_SECONDS:-0.02}"
	done
}

# wait_for_line FILE EXTENDED_REGEX
wait_for_line() {
	wait_until grep -Eqs -- "$2" "$1"
}

has_exited() {
	local stat
	{ read -r stat <"/proc/$1/stat"; } 2>/dev/null || return 0
	# A leader is a zombie as soon as its own thread ends.
	[[ ${stat##*) } == Z* && $(ls "/proc/$1/task" 2>/dev/null) == "$1" ]]
}

# start COMMAND...: runs it in the background until the test ends, and sets $PID.
start() {
	# The shell would have it ignore SIGINT, and bats would wait for it to close descriptor 3.
	setsid env --default-signal "$@" <&0 3>&- &
	PID=$!
	STARTED+=("$PID")
	until kill -0 -- "-$PID" 2>/dev/null || has_exited "$PID"; do
		sleep 0.002
	done
}

# finish PID [STATUS]: waits for a started process to exit, with that status (default 0).
finish() {
	local actual=0
	wait_until has_exited "$1" || return
	wait "$1" || actual=$?
	((actual == ${2:-0})) || fail "process $1 exited with status $actual, not ${2:-0}"
}

tracer_is_ready_or_gone() {
	grep -qs '^proftrace: tracing' "$TRACER_LOG" || has_exited "$TRACER"
}

# start_tracer ARGUMENT...: returns once proftrace is tracing. Sets $TRACER, and $TRACER_LOG to the
# file with its stderr. $PID is left alone.
start_tracer() {
	local PID
	TRACER_LOG=$BATS_TEST_TMPDIR/tracer.${#STARTED[@]}
	start "$PROFTRACE" "$@" 2>"$TRACER_LOG"
	TRACER=$PID
	wait_until tracer_is_ready_or_gone || return
	grep -q '^proftrace: tracing' "$TRACER_LOG" || fail "the tracer exited before it was tracing"
}

# stop_tracer [STATUS]: presses Ctrl-C, and waits.
stop_tracer() {
	kill -INT "$TRACER"
	finish "$TRACER" "${1:-0}"
}

# archive LOG...: has the real legion_prof build every item, with critical paths on. Sets $ARCHIVE.
archive() {
	local said
	need "$LEGION_PROF" || return
	ARCHIVE=$(mktemp -d "${BATS_TEST_TMPDIR:-$BATS_FILE_TMPDIR}/archive.XXXXXX")/out
	said=$("$LEGION_PROF" archive --levels 1 -o "$ARCHIVE" "$@" 2>&1) ||
		fail "legion_prof refuses $*: $said" || return
	[[ $said != *'event graph data was not present'* && $said != *'detected a cycle'* ]] ||
		fail "legion_prof has no critical paths for $*: $said"
}

# archive_text: the text of the items' fields in $ARCHIVE, with the critical path links.
archive_text() {
	find "$ARCHIVE/slot_meta_tile" -type f -exec zstd -dcq {} + | strings
}

# judge_partial LOG...: for logs that lack events, after a loss or a late attach.
judge_partial() {
	"$PROFTRACE" check "$@" >&2 && archive "$@"
}

# judge LOG...: the logs of one run pass our check, and legion_prof finds every item's causes.
judge() {
	local unknown
	judge_partial "$@" || return
	unknown=$(archive_text | grep -E '[Uu]nknown critical path|Unknown creator|Could not find fevent' |
		head -n 5)
	[[ -z $unknown ]] || fail "legion_prof misses causes in $*: $unknown"
}
