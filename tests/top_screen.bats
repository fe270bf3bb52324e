#!/usr/bin/env bats
# The screen of `top`, in a real tmux.

load helpers
load live/helpers

terminal() {
	LC_ALL=C.UTF-8 tmux -S "$BATS_TEST_TMPDIR/tmux" -f /dev/null "$@" 3>&-
}

# open_screen COMMAND...: the shell stays, to show the status and the state of the terminal.
open_screen() {
	need tmux
	# shellcheck disable=SC2016
	terminal new-session -d -x 80 -y 24 bash -c \
		'trap : INT; before=$(stty -g); "$@"; status=$?
		[[ $(stty -g) == "$before" ]] && echo "left with $status"; sleep 600' - "$@"
}

screen_has() {
	terminal capture-pane -p >screen && grep -Eq -- "$1" screen
}

see() {
	wait_until screen_has "$1" || fail "$(cat screen)"
}

line_is() {
	[[ $(terminal capture-pane -p | sed -n "$1p") == "$2" ]]
}

@test "it follows keys, resizing and a target that exits" {
	local busy
	set_scene busy
	busy=$PID
	set_scene quiet
	open_screen "$PROFTRACE" top -i 100ms -p "$busy,$PID"
	see 'q quit'
	((busy < PID)) || terminal send-keys Down
	see "^$busy: .*subject busy"
	see '^Thread [0-9]+ +0 +100% +▇▇▇.* spin'
	see '^frame time .* ms '
	terminal send-keys NPage
	see '^System 0x1 .*MiB +1.00 GiB'

	terminal resize-window -x 3 -y 2
	see '^ q$'
	terminal resize-window -x 150 -y 50
	see '^tasks a frame +2 +2 +2  (▇){40}'
	wait_until line_is 50 " q quit   t trace   Up/Down select"
	# The details grow and shrink, and the view must stay at their end.
	terminal resize-window -x 80 -y 20
	wait_until line_is 20 " q quit   t trace   Up/Down select   PgUp more above"
	terminal resize-window -x 150 -y 50

	kill "$busy"
	see 'It has exited'
	terminal send-keys t
	see '^the process has exited'
	terminal send-keys "$( ((busy < PID)) && echo Down || echo Up)"
	see '^In all: 100,007 tasks'
	see '^a"b\\c\\x0a\\x1b\[2J\\x09\\xff 漢字 '
	terminal send-keys q
	see '^left with 0'
	assert_equal "$(cat busy.out)" ready
}

@test "it draws in ASCII outside a UTF-8 locale, and Ctrl-C restores the terminal" {
	set_scene hang
	open_screen env LC_ALL=C "$PROFTRACE" top -i 100ms -p "$PID"
	see '^GPU 0x2 +0 +100% +###'
	see '\\xff \?\? '
	terminal send-keys C-c
	see '^left with 0'
}

@test "a terminal that cannot be drawn on gets the remedy" {
	set_scene hang
	open_screen env TERM=dumb "$PROFTRACE" top -p "$PID"
	see "terminal of type 'dumb'"
	see '^left with 1'
}

@test "one key starts and stops a trace, and leaving finishes one" {
	local log logs
	need_root
	set_scene busy
	open_screen "$PROFTRACE" top -i 100ms -p "$PID"
	see 't trace'
	terminal send-keys t
	see "^Tracing $PID into prof_${PID}_.*gz, for [1-9]"
	terminal send-keys t
	see 'events fired, [0-9]+ written, 0 lost'
	terminal send-keys t
	see "^Tracing $PID .* for [1-9]"
	terminal send-keys q
	see '^left with 0'
	see 'events fired'
	logs=(prof_*.gz)
	assert_equal "${#logs[@]}" 2
	for log in "${logs[@]}"; do
		judge_partial "$log"
		"$PROFTRACE" report --json "$log" >report.json
		holds report.json 'any(.tasks[]; .name == "solve" and .count > 0)'
	done
	grep -q traced busy.out
}

@test "a trace that is not allowed says why" {
	need_root
	become_nobody
	set_scene busy "${NOBODY[@]}"
	open_screen env -C "$PUBLIC" "${NOBODY[@]}" "$PROFTRACE" top -i 100ms -p "$PID"
	see 't trace'
	terminal send-keys t
	see "^The trace of $PID failed"
	see sudo
}
