#!/usr/bin/env bats
# `export`, read back by Perfetto's trace processor, a recording NVTXW backend and legion_prof.

load helpers
load export/helpers

SLICES="select printf('%s %d %d', iif(category in ('range', 'loss'), 'call', category), ts, ts + dur)
	from slice where category in ('task', 'wait', 'range', 'loss') order by 1"
ZERO_TIME=1700000000123456789

setup() {
	common_setup
	sample prof_0.gz small 0
	BACKEND=$BUILD/tests/export/nvtxw-2026
	unset NVTXW_BACKEND
	export LC_ALL=C
}

@test "perfetto: names, tracks, nesting, flows and counters come back" {
	need protoc
	"$PROFTRACE" export --format Perfetto prof_0.gz
	# The trace processor would accept a last packet that is cut off.
	protoc --decode_raw <prof_0.pftrace >/dev/null
	run -0 query prof_0.pftrace "$SLICES" "select '--'" "
		select printf('%s/%s %s in %s', parent.name, track.name, slice.name, above.name)
		from slice join track on slice.track_id = track.id join track parent on track.parent_id = parent.id
		join slice above on slice.parent_id = above.id where slice.name != 'resume' order by slice.ts" "
		select source.name || ' > ' || coalesce(above.name || ' resumes', target.name)
		from flow join slice source on slice_out = source.id join slice target on slice_in = target.id
		left join slice above on target.parent_id = above.id where source.name not like '<%' order by 1" "
		select printf('%s max %d area %d', name, max(value), sum(value * (next - ts)))
		from (select *, lead(ts) over (partition by track_id order by ts) next from counter)
		join counter_track on track_id = counter_track.id group by name" "
		select printf('%s by %s: %s', name, extract_arg(arg_set_id, 'debug.creator'), caveat)
		from (select *, extract_arg(arg_set_id, 'debug.caveat') caveat from slice) where caveat not null" "
		select 'path ' || sum(dur) from slice where category in ('critical', 'queued', 'unknown')"
	diff - <(echo "$output") <<-EOF
		$(intervals prof_0.gz)
		--
		node 0: CPUs/CPU 1 phase in main
		node 0: CPUs/CPU 1 wait in phase
		node 0: CPUs/CPU 2 wait in first
		node 0: CPUs/CPU 2 wait in second
		node 0: CPUs/CPU 1 wait in main
		copy > </script><img src=x onerror="document.title='run'">
		first > copy
		first > second resumes
		left > first
		left > phase resumes
		left > second
		make_valid > first resumes
		right > first
		right > phase resumes
		System 0 in use max 12288 area $((4096 * 770000 + 8192 * 450000))
		busy processors max 3 area $((400000 + 190006 + 270000 + 100000 + 170000 + 170000 + 100000 + 190000))
		unfinished by main: clipped
		path 1000000
	EOF
}

@test "perfetto: a name that is not UTF-8 is spelled as dump spells it" {
	"$BUILD/tests/log/rules" >/dev/null
	"$PROFTRACE" export not-utf8.gz -o bytes.pftrace
	run -0 query bytes.pftrace "select distinct name from slice where category = 'task' and name glob '*ff'"
	assert_equal "$output" '\xff'
}

@test "perfetto: intervals that overlap in every way keep their ends" {
	sample tangle.gz tangle 2
	run -0 "$PROFTRACE" export tangle.gz -o tangle.pftrace
	assert_contains "$output" "dependencies have no flow"
	# A task there only ever follows one with a lower number.
	query tangle.pftrace "$SLICES" "
		select printf('flows forward %d, back %d', sum(forward) > 50, sum(not forward))
		from (select cast(substr(source.name, 6) as int) < cast(substr(target.name, 6) as int) forward
			from flow join slice source on slice_out = source.id
			join slice target on slice_in = target.id where target.category = 'task')" >got
	diff <(intervals tangle.gz && echo "flows forward 1, back 0") got
}

@test "perfetto: traced tasks that resume on another thread keep their ends" {
	need_root
	"$PROFTRACE" -o traced.gz -- "$BUILD/tests/export/migrant"
	"$PROFTRACE" export traced.gz -o traced.pftrace
	query traced.pftrace "$SLICES" "
		select printf('%s > %s %d', source.name, above.name, count(*))
		from flow join slice source on slice_out = source.id join slice target on slice_in = target.id
		join slice above on target.parent_id = above.id group by source.name, above.name" >got
	diff <(intervals traced.gz && echo "opener > migrant 20") got
}

@test "perfetto: two nodes merge, and a window clips them" {
	sample prof_1.gz small 1
	"$PROFTRACE" export --format perfetto --from 350us --to 420us -o - prof_[01].gz >both
	run -0 query both "
		select printf('%s %s %d %d', parent.name, slice.name, ts, ts + dur)
		from slice join track on track_id = track.id join track parent on track.parent_id = parent.id
		where category = 'task' order by 1"
	diff - <(echo "$output") <<-EOF
		node 0: CPUs first 400000 420000
		node 0: CPUs main 350000 420000
		node 0: CPUs right 350000 390000
		node 1: CPUs first 400000 420000
		node 1: CPUs main 350000 420000
		node 1: CPUs right 350000 390000
	EOF
}

@test "nvtxw: both interfaces get a stream for each row, and every interval on the wall clock" {
	local year
	for year in 2024 2026; do
		run -0 "$PROFTRACE" export --format nvtxw --backend "$BUILD/tests/export/nvtxw-$year" -o "$year" prof_0.gz
		assert_contains "$output" unloaded
		assert_equal "$(tail -n 1 "$year.nsys-rep")" "end	$year"
	done
	diff <(sed '$d' 2024.nsys-rep) <(sed '$d' 2026.nsys-rep)
	diff - <(grep ^stream 2026.nsys-rep | cut -f 2) <<-EOF
		proftrace/run/Overview/Critical path
		proftrace/run/Overview/Lost events
		proftrace/node 0/CPUs/CPU 1
		proftrace/node 0/CPUs/CPU 2
		proftrace/node 0/CPUs/CPU 3
		proftrace/node 0/Channels/System 0 to System 0
		proftrace/node 0/Effects/Effects
		proftrace/node 0/Memories/System 0
	EOF
	diff <(intervals prof_0.gz | while read -r _ start stop; do
		echo "$((ZERO_TIME + start))	$((ZERO_TIME + stop))"
	done | sort) <(grep -E '^range.*(CPUs|Lost)' 2026.nsys-rep | cut -f 4,5 | sort)
	diff - <(grep '^range.*CPU 3' 2026.nsys-rep | cut -f 3) <<-'EOF'
		instant
		say "größe",\x0a#$x\
		unfinished [clipped]
	EOF
	# Nine kinds and the waits, each in an opaque colour of its own.
	assert_equal "$(grep '^range.*CPUs' 2026.nsys-rep | grep -v phase | cut -f 6 | sort -u | grep -c ^ff)" 10
}

@test "nvtxw: --force, --merge, --zero-time, and the ways to name a backend" {
	echo theirs >cuda.nsys-rep
	refused 1 "cuda.nsys-rep exists" export --backend "$BACKEND" -o cuda.nsys-rep prof_0.gz
	NVTXW_BACKEND=$BACKEND "$PROFTRACE" export --merge cuda.nsys-rep --force -o cuda.nsys-rep --zero-time 5 prof_0.gz
	assert_equal "$(head -n 1 cuda.nsys-rep)" theirs
	grep -q '	left	110006	300012	' cuda.nsys-rep
	LD_LIBRARY_PATH=$BACKEND "$PROFTRACE" export --format nvtxw prof_0.gz
	cp "$BACKEND/libNvtxwBackend.so" here.so
	"$PROFTRACE" export --format nvtxw --backend here.so -o v1.2 prof_0.gz
	cmp prof_0.nsys-rep v1.2.nsys-rep
	assert_equal "$(echo *)" "cuda.nsys-rep here.so prof_0.gz prof_0.nsys-rep v1.2.nsys-rep"
}

@test "nvtxw: a backend that is missing or fails leaves the old report" {
	local year call
	refused 1 "or use --format nvtxt" export --format nvtxw --backend ./none prof_0.gz
	refused 1 "libm.so.6 is not an NVTXW backend" export --format nvtxw --backend libm.so.6 prof_0.gz
	refused 1 "cannot read none.nsys-rep" export --format nvtxw --merge none.nsys-rep prof_0.gz
	refused 1 "rename the report" export --format nvtxw --merge 'a|b.nsys-rep' prof_0.gz
	echo old >prof_0.nsys-rep
	for year in 2024 2026; do
		for call in version begin open schema write end file; do
			RECORDER_FAIL=$call run -1 "$PROFTRACE" export --format nvtxw --force \
				--backend "$BUILD/tests/export/nvtxw-$year" prof_0.gz
			assert_contains "$output" "the NVTXW backend"
		done
	done
	assert_equal "$(cat prof_0.nsys-rep)" old
	assert_equal "$(echo *)" "prof_0.gz prof_0.nsys-rep"
}

@test "nvtxt: ranges, instants and awkward names are in the form that the importer takes" {
	"$PROFTRACE" export --format nvtxt --zero-time 1000000000 prof_0.gz
	diff - <(grep -A 5 '"node 0/CPUs/CPU 3"' prof_0.nvtxt | sed 's/ 0xFF[0-9A-F]\{6\},//') <<-'EOF'
		NameOsThread, 2, 5, "node 0/CPUs/CPU 3"
		ProcessId = 2
		ThreadId = 5
		Marker, 1000050000, "instant"
		RangeStartEnd, 1000200000, 1000300000, 'say "größe",\x0a#$x\ '
		RangeStartEnd, 1000800000, 1000990000, "unfinished [clipped]"
	EOF
}

@test "legion: --log-version converts each node's log, down and up again" {
	sample prof_7.gz small 7
	"$PROFTRACE" export --format legion --log-version 1011 -o 'old_%.gz' prof_7.gz prof_0.gz
	assert_equal "$(zcat old_7.gz | head -n 1)" "FileType: BinaryLegionProf v: 1011"
	"$PROFTRACE" export --log-version 1012 old_0.gz old_7.gz
	judge_partial old_0.v1012.gz
	"$PROFTRACE" dump old_7.v1012.gz | grep -q '"node_id": \?7'
	diff <(intervals prof_7.gz) <(intervals old_7.v1012.gz)
	mkdir node7
	"$PROFTRACE" export --log-version 1009 -o 'node%/old_%.gz' prof_7.gz
	[[ -s node7/old_7.gz ]]
}

@test "legion: --from and --to alone cut a window that opens" {
	"$PROFTRACE" export --from 350us --to 420us prof_0.gz
	judge_partial prof_0.window.gz
	assert_equal "$(intervals prof_0.window.gz | grep ^task)" "task 350000 390000
task 350000 420000
task 400000 420000"
}

@test "export: mistakes get one line with the cause, and write nothing" {
	sample prof_1.gz small 1
	refused 2 "say what to write" export prof_0.gz
	refused 2 "not 'json'" export --format json prof_0.gz
	refused 2 "only for --format nvtxw" export --format perfetto --merge x prof_0.gz
	refused 2 "only for --format nvtxw and nvtxt" export --format perfetto --zero-time 1 prof_0.gz
	refused 2 "only for --format legion" export --format nvtxt --log-version 1008 prof_0.gz
	refused 2 "from 1008 to 1012" export --log-version 1013 prof_0.gz
	refused 2 "cannot write to stdout" export --format nvtxw -o - prof_0.gz
	refused 1 "put % for the node" export --log-version 1008 -o old.gz prof_0.gz prof_1.gz
	refused 1 "is one of the logs" export --to 1 --force -o 'prof_%.gz' prof_0.gz
	refused 1 "too long" export --to 1 -o "$(printf '%%x%.0s' {1..3000})" prof_0.gz
	refused 1 "prof_1.gz exists" export --to 1 -o prof_1.gz prof_0.gz
	assert_equal "$(echo *)" "prof_0.gz prof_1.gz"
}
