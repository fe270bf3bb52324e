#!/usr/bin/env bats
# NVTXT goes through NVIDIA's real importer, and comes back from the real nsys.

load ../helpers
load ../export/helpers

NSIGHT=$PROFTRACE_CACHE/nsight-systems-2022.4/usr/lib
HOST=$NSIGHT/nsight-systems/host-linux-x64

# round_trip LOG: leaves what nsys makes of it in report.json.
round_trip() {
	need "$HOST/ImportNvtxt" || return
	"$PROFTRACE" export -o report.nvtxt "$1"
	run -0 env LD_LIBRARY_PATH="$HOST" "$HOST/ImportNvtxt" --cmd create -n report.nvtxt -o report.nsys-rep
	[[ $output != *skipping* && $output != *rror* ]] || fail "$output"
	"$NSIGHT/x86_64-linux-gnu/nsight-systems/target-linux-x64/nsys" export --type json -o report.json report.nsys-rep
}

# events FILTER: runs it on each event of a thread, with .row set to that thread's name.
events() {
	jq -rs '(map(.NvtxtMetaEvent.Thread // empty | {(.GlobalThreadId): .Name}) | add) as $rows
		| .[].NvtxtEvent.Nvtx // empty | .row = $rows[.GlobalTid] | '"$1" report.json
}

same_intervals() {
	diff <(intervals "$1" | cut -d ' ' -f 2- | sort) \
		<(events 'select(.row | test("CPUs|Lost")) | "\(.Timestamp) \(.EndTimestamp // .Timestamp)"' | sort)
}

@test "nvtxt: the importer keeps rows, names, colours and nanoseconds" {
	sample prof_0.gz small 0
	round_trip prof_0.gz
	same_intervals prof_0.gz
	diff - <(events 'select(.row | test("CPU [23]")) | "\(.row) \(.Text)" | sub(" $"; "(space)")' | LC_ALL=C sort) <<-'EOF'
		node 0/CPUs/CPU 2 </script><img src=x onerror='document.title='run''>
		node 0/CPUs/CPU 2 first
		node 0/CPUs/CPU 2 first (waiting)
		node 0/CPUs/CPU 2 right
		node 0/CPUs/CPU 2 second
		node 0/CPUs/CPU 2 second (waiting)
		node 0/CPUs/CPU 3 instant
		node 0/CPUs/CPU 3 say "größe",\x0a#$x\(space)
		node 0/CPUs/CPU 3 unfinished [clipped]
	EOF
	assert_equal "$(events 'select(.Text == "left") | .Color')" \
		"$(($(grep '"left"' report.nvtxt | cut -d , -f 4)))"
}

@test "nvtxt: the importer keeps intervals that overlap in every way" {
	sample prof_0.gz tangle 3
	round_trip prof_0.gz
	same_intervals prof_0.gz
}
