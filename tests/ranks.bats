#!/usr/bin/env bats
# MPI and Slurm jobs: one log per rank, with its node number and a common origin.

load helpers

MPIRUN=(mpirun --allow-run-as-root --oversubscribe --bind-to none --mca btl 'self,vader' --mca pml ob1
	--mca oob_tcp_if_include lo -n 3)

setup() {
	common_setup
	need_root
}

teardown() {
	common_teardown
	[[ -z ${SHARED-} ]] || rm -rf "$SHARED"
}

field() {
	"$PROFTRACE" dump "$2" | grep -m 1 -oP "\"$1\":\K\d+"
}

count() {
	"$PROFTRACE" report --json "${@:2}" | jq --arg name "$1" '.tasks[] | select(.name == $name) | .count'
}

# task_times NAME FIELD: that time of each task of a kind, in all three logs.
task_times() {
	"$PROFTRACE" dump prof_[012].gz | jq -s --arg name "$1" --arg field "$2" '
		(map(select(.record == "TaskKind" and .name == $name))[0].task_id) as $kind |
		map(select(.record == "TaskInfo" and .task_id == $kind)[$field])'
}

assert_job() {
	local rank
	assert_equal "$(echo prof_*)" 'prof_0.gz prof_1.gz prof_2.gz'
	for rank in 0 1 2; do
		assert_equal "$(field node_id "prof_$rank.gz")" "$rank"
		assert_equal "$(field num_nodes "prof_$rank.gz")" 3
		assert_equal "$(field zero_time "prof_$rank.gz")" "$(field zero_time prof_0.gz)"
		assert_equal "$(count after "prof_$rank.gz")" $((10 * (rank + 1)))
	done
	# The barrier lies between them, so on a common clock no rank goes on before all have ended.
	(($(task_times before stop | jq max) < $(task_times after start | jq min)))
	assert_equal "$(count after prof_*.gz)" 60
	judge prof_*.gz
	judge prof_2.gz
	"$PROFTRACE" view prof_*.gz -o job.html
	"$PROFTRACE" export --format perfetto prof_*.gz -o job.pftrace
}

@test "mpirun starts a tracer for each rank" {
	need mpirun
	"${MPIRUN[@]}" "$PROFTRACE" -q -- "$BUILD/foreign/ranks"
	assert_job
}

@test "one tracer starts mpirun" {
	need mpirun
	"$PROFTRACE" --env SLURM_PROCID=0 --env SLURM_NTASKS=1 -- "${MPIRUN[@]}" "$BUILD/foreign/ranks"
	assert_job
}

@test "Slurm's variables number the logs, and --origin is their time 0" {
	local origin rank
	origin=$(date +%s)
	for rank in 7 999; do
		SLURM_PROCID=$rank SLURM_NTASKS=1000 "$PROFTRACE" --origin "$origin" -- "$BUILD/examples/pipeline" 2
		assert_equal "$(field node_id "prof_$rank.gz")" "$rank"
		assert_equal "$(field num_nodes "prof_$rank.gz")" 1000
		assert_equal "$(field zero_time "prof_$rank.gz")" "${origin}000000000"
	done
	assert_equal "$(count step prof_7.gz prof_999.gz)" 4
	judge prof_7.gz prof_999.gz
	run -2 "$PROFTRACE" --origin $((origin + 1000)) -- true
	assert_contains "$output" future
}

# bats test_tags=plain
@test "a rank without root traces through a binary that has capabilities" {
	local rank
	need setcap
	SHARED=$(mktemp -d /tmp/proftrace-ranks.XXXXXX)
	cp "$PROFTRACE" "$BUILD/examples/pipeline" "$SHARED"
	chown nobody "$SHARED"
	setcap cap_bpf,cap_perfmon+ep "$SHARED/proftrace"
	for rank in 0 1; do
		env -C "$SHARED" SLURM_PROCID="$rank" SLURM_NTASKS=2 setpriv --reuid nobody --regid nogroup --clear-groups \
			./proftrace -- ./pipeline 3
	done
	assert_equal "$(count step "$SHARED"/prof_[01].gz)" 6
	assert_equal "$(field node_id "$SHARED/prof_1.gz")" 1
	judge "$SHARED"/prof_[01].gz
}
