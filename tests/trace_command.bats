#!/usr/bin/env bats
# The tracer as a command: its files, statuses, rights and refusals, and `list` and `doctor`.
# shellcheck disable=SC2016

load helpers
load tracing/helpers

@test "the command's status is passed on: its own, 128 + a signal, 126 and 127" {
	traces 3 -- "$STAGED" tasks 1 a exit 3
	assert_exact 2
	assert_equal "$(fact exit_status)" 3
	traces 143 --force -- "$STAGED" tasks 1 a raise 15
	assert_exact 2
	rm prof_0.gz
	traces 127 -- no-such-command
	assert_refused "cannot find the command 'no-such-command'" PATH
	traces 127 -- ./no-such-file
	assert_refused "cannot run './no-such-file'" path
	touch plain-file
	traces 126 -- ./plain-file
	assert_refused "cannot run './plain-file'" permissions
	[[ ! -e prof_0.gz ]]
}

@test "the command keeps its input, output and arguments, and gets --env" {
	traces 0 --env 'A=b c' -e EMPTY= -- sh -c 'cat; echo "[$A] [${EMPTY-unset}] [$1] [$2]"' sh '-p' '' <<<input
	assert_equal "$(<out)" $'input\n[b c] [] [-p] []'
	mkdir bin
	cp "$STAGED" bin/only-here
	traces 0 --env "PATH=$PWD/bin" -- only-here tasks 4 a
	assert_exact 8
}

@test "a command with no probes runs, and gets a remedy instead of a log" {
	traces 4 -- sh -c 'exit 4'
	assert_said 'no probe fired.*; build the program with proftrace.h'
	traces 0 -- "$STAGED"
	assert_said 'no probe fired'
	[[ ! -e prof_0.gz ]]
}

@test "-d ends the trace, and the command runs on to its end" {
	start_tracer -d 0.5 -- "$STAGED" pause ready tasks 5 untraced semaphores exit 7 >out
	wait_for_line "$TRACER_LOG" 'the command goes on'
	release ready
	finish "$TRACER" 7
	assert_equal "$(<out)" $'semaphores 0\nfired 10'
	assert_said ' 0 events fired'
}

@test "-d ends an attach, and leaves the process running" {
	start_paused "$STAGED" work ready 1 steady
	traces 0 -p "$PID" -d 300ms
	assert_equal "$(fact 'stop_ns - .start_ns >= 250000000') $(fact exited)" "true false"
	release ready
	finish "$PID"
}

@test "SIGTERM is passed to the command, and its log is finished" {
	start_tracer -- "$STAGED" tasks 5 a pause ready
	reached ready
	kill -TERM "$TRACER"
	finish "$TRACER" 143
	assert_exact 10
}

@test "% is the declared node, or the rank, or else the lowest free number" {
	traces 0 -o 'my log %.gz' -- "$STAGED" node 5 8 0 tasks 1 a
	traces 0 -o 'my log %.gz' --env OMPI_COMM_WORLD_RANK=3 -- "$STAGED" tasks 1 a
	SLURM_PROCID=2 traces 0 -o 'my log %.gz' -- "$DIRECT" tasks 1 a
	traces 0 -o 'my log %.gz' -- "$STAGED" tasks 1 a fork tasks 1 b end
	assert_equal "$(echo my*)" "my log 0.gz my log 1.gz my log 2.gz my log 3.gz my log 5.gz"
	mkdir folder
	traces 0 -o folder -- "$STAGED" tasks 1 a
	judge folder/prof_0.gz
}

@test "an existing log is refused before the command starts, unless --force is given" {
	echo precious >prof_0.gz
	traces 125 -- touch started
	assert_refused 'prof_0.gz already exists' --force
	assert_equal "$(<prof_0.gz)" precious
	[[ ! -e started ]]
	traces 0 --force -- "$STAGED" tasks 1 a
	assert_equal "$(kinds)" a=1
}

@test "a clash that is found later gets a suffix and a warning" {
	echo precious >prof_4.gz
	traces 0 -- "$STAGED" node 4 5 0 tasks 1 a
	assert_said 'warning: prof_4.gz is taken'
	assert_equal "$(<prof_4.gz) $(kinds prof_4.gz.1)" "precious a=1"
	traces 0 --force -o same.gz -- "$STAGED" tasks 1 a fork tasks 2 b end
	assert_said 'warning: same.gz is taken'
	assert_equal "$( (kinds same.gz && kinds same.gz.1) | sort | xargs)" "a=1 b=2"
}

@test "an unwritable output is refused before the command starts" {
	traces 125 -o missing/prof.gz -- touch started
	assert_refused 'cannot write missing/prof.gz.*No such file' -o
	[[ ! -e started ]]
}

@test "a missing process and a process with no probes are refused at once" {
	start true
	finish "$PID"
	traces 1 -p "$PID"
	assert_refused "no running process $PID" ps
	start sleep 600
	traces 1 -p "$PID"
	assert_refused "process $PID .* has no proftrace probes" --wait
	[[ ! -e prof_0.gz ]]
}

@test "a missing process among several leaves no log behind" {
	start true
	finish "$PID"
	gone=$PID
	start_paused "$STAGED" work ready 1 steady
	traces 1 -p "$PID,$gone"
	assert_refused "no running process $gone" ps
	[[ ! -e prof_0.gz ]]
}

@test "options that make no sense are usage errors, and start nothing" {
	for options in '-d 0' '-d soon' '--ring-size 0' '--ring-size 2G' '--footprint 0' '--measure nonsense' \
		'--measure ,' '--env NAME' '--keep 2' '--slow-task 1s' '--last 5m' '--last 30' '-p 1' '--comm a' \
		'--last 1s --rotate 1M' '--adapter nonsense' '-o -'; do
		# shellcheck disable=SC2086
		traces 2 $options -- touch started
		assert_said 'error: '
	done
	[[ ! -e started ]]
}

# bats test_tags=core
@test "under sudo the command has the caller's identity, no capabilities and none of our descriptors" {
	call_through_sudo "$STAGED"
	show='id -u; id -G; grep -E "^(Cap(Prm|Eff|Amb)|Sig(Blk|Ign))" /proc/self/status; ulimit -n; ls /proc/self/fd'
	expected=$(setpriv --reuid "$NOBODY" --regid "$NOBODY" --init-groups sh -c "$show" 3>&-)
	traces 0 -- sh -c "$show; ./staged tasks 10 a >own"
	assert_equal "$(<out)" "$expected"
	assert_exact 20
	assert_equal "$(stat -c %u:%g prof_0.gz)" "$NOBODY:$NOBODY"
}

@test "under sudo, files are opened and commands found with the caller's rights" {
	call_through_sudo "$STAGED"
	mkdir -m 700 private
	cp staged private
	echo precious >roots.gz
	ln -s private/new.gz link.gz
	traces 125 -o private/prof.gz -- ./staged tasks 1 a
	assert_refused "cannot write private/prof.gz as user $NOBODY" -o
	for log in roots.gz link.gz; do
		traces 125 --force -o $log -- ./staged tasks 1 a
		assert_refused "cannot write $log" -o
	done
	traces 126 -- private/staged
	traces 1 list private/staged
	assert_equal "$(<roots.gz) $(ls private)" "precious staged"
}

# as_nobody STATUS CAPABILITIES ARGUMENT...
as_nobody() {
	local status=$1 capabilities=$2
	shift 2
	cp -n "$PROFTRACE" "$STAGED" "$DIRECT" .
	chown "$NOBODY" .
	chmod o+x "$BATS_RUN_TMPDIR"
	wrapped "$status" setpriv --reuid "$NOBODY" --regid "$NOBODY" --clear-groups \
		--inh-caps "$capabilities" --ambient-caps "$capabilities" ./proftrace "$@"
}

@test "each missing right is named before the command starts" {
	as_nobody 125 -all -- touch started
	assert_refused 'needs root, or CAP_BPF and CAP_PERFMON' sudo
	as_nobody 125 +bpf -- touch started
	assert_refused 'CAP_PERFMON is missing' sudo
	as_nobody 125 +perfmon -- touch started
	assert_refused 'CAP_BPF is missing' sudo
	[[ ! -e started ]]
	as_nobody 1 -all doctor
	assert_contains "$(<out)" "FAILED  rights"
}

@test "CAP_BPF and CAP_PERFMON are enough for one's own program, which does not inherit them" {
	for subject in staged direct; do
		as_nobody 0 +bpf,+perfmon --force --binary $subject -- \
			sh -c "grep CapEff /proc/self/status; exec ./$subject tasks 500 a"
		assert_exact 1000
		assert_contains "$(<out)" 0000000000000000
	done
}

@test "with CAP_BPF and CAP_PERFMON, -p finds the names in one's own process, and names the right for another's" {
	as_nobody 0 -all --version
	start_paused setpriv --reuid "$NOBODY" --regid "$NOBODY" --clear-groups ./staged \
		task_kind 1 running task_begin 1 1 0 pause ready
	as_nobody 0 +bpf,+perfmon -p "$PID" -d 100ms
	assert_equal "$(kinds)" running=1
	refute_said warning
	start "$STAGED" pause other
	reached other
	as_nobody 1 +bpf,+perfmon --force -p "$PID"
	assert_said "needs CAP_SYS_PTRACE.*; .*sudo"
}

@test "root without CAP_SYS_PTRACE is not told to use sudo" {
	as_nobody 0 -all --version
	start_paused setpriv --reuid "$NOBODY" --regid "$NOBODY" --clear-groups ./staged pause ready
	wrapped 1 setpriv --bounding-set -all,+bpf,+perfmon,+dac_override --inh-caps -all "$PROFTRACE" -p "$PID"
	assert_refused 'even root may not look' CAP_SYS_PTRACE
}

# with_mounts STATUS SCRIPT ARGUMENT...: runs proftrace after a script, in a private mount namespace.
with_mounts() {
	local status=$1 script=$2
	shift 2
	wrapped "$status" unshare --mount --propagation private sh -ec "$script"'; exec "$@"' sh "$PROFTRACE" "$@"
}

@test "lockdown, a kernel without BTF and a refused bpf call each have their own message" {
	with_mounts 125 'mount -t tmpfs none /sys/kernel/security
		echo "none integrity [confidentiality]" >/sys/kernel/security/lockdown' -- touch started
	assert_refused 'lockdown is in confidentiality mode' lockdown=integrity
	with_mounts 125 'mount -t tmpfs none /sys/kernel/btf' -- touch started
	assert_refused 'no BTF' CONFIG_DEBUG_INFO_BTF
	wrapped 125 "$DIRECT" filter bpf exec "$PROFTRACE" -- touch started
	assert_refused 'bpf system call is refused.*seccomp' profile
	[[ ! -e started ]]
	with_mounts 1 'mount -t tmpfs none /sys/kernel/btf' doctor
	assert_contains "$(<out)" "FAILED  BTF"
}

@test "the tracer works under a filter that kills for system calls it does not know" {
	wrapped 0 "$DIRECT" filter uprobe exec "$PROFTRACE" -- "$STAGED" tasks 5000 a
	assert_exact 10000
}

# bats test_tags=core
@test "doctor says that tracing works" {
	traces 0 doctor
	assert_contains "$(<out)" "Tracing works here."
	[[ $(<out) != *FAILED* ]]
}

@test "list shows the probes of a file and of a process, with class and transport" {
	traces 0 list "$STAGED" "$PROGRAMS/libdirect3.so"
	grep -Eq 'proftrace:make_valid +effects +staged' out
	grep -Eq 'proftrace:task_begin +tasks +direct +[0-9]+ site' out
	start_paused "$GUARDED" load "$PROGRAMS/libstaged1.so" 0 pause ready
	traces 0 list -p "$PID"
	grep -qx '/.*/guarded' out
	grep -qx '/.*/libstaged1.so' out
}

@test "list refuses what is missing, is no program, or has no probes" {
	traces 1 list missing
	assert_refused 'cannot read missing' path
	head -c 3000 "$STAGED" >truncated
	echo text >text
	mkfifo fifo
	for file in truncated text fifo . "$(command -v sleep)"; do
		traces 1 list "$file"
		assert_refused '(no 64-bit program|no probes)' '(path|proftrace.h)'
	done
}
