#!/usr/bin/env bats
# The tracer's fault and memory tests at their full length.

load ../helpers
load ../tracing/helpers

export BATS_TEST_TIMEOUT=3600 WAIT_SECONDS=1800

@test "200 attach and detach cycles under load leave the target as it was" {
	survives_cycles 200 "$STAGED"
}

@test "50 cycles do so with plain sites and semaphores" {
	survives_cycles 50 "$GUARDED"
}

@test "100 million events with ever-new ids, and 10,000 threads, leave memory flat" {
	memory_stays_flat "$STAGED" 50000 10000
}

@test "so do 4 million direct events, and 20,000 threads" {
	memory_stays_flat "$DIRECT" 2000 20000
}

@test "a hundred targets that scribble over their blocks harm neither side" {
	survives_scribbles 100 200
}
