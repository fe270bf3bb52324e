#!/usr/bin/env bats
# The model on its own: the real legion_prof opens its logs, and its memory is flat.

load helpers

# judge_ordeal JUDGE ORDEAL SEED...: both the final log and a provisional one.
judge_ordeal() {
	local seed
	for seed in "${@:3}"; do
		rm -f provisional.gz
		"$BUILD/tests/model/ordeal_logs" "$2" "$seed"
		"$1" final.gz
		[[ ! -e provisional.gz ]] || "$1" provisional.gz
	done
}

# assert_flat LOAD ROUNDS: three times the rounds take at most a tenth more memory.
assert_flat() {
	local short long
	[[ -z ${SANITIZE:-} ]] || skip "the sanitizer keeps freed memory"
	short=$("$BUILD/tests/model/soak" "$1" "$2")
	long=$("$BUILD/tests/model/soak" "$1" $((3 * $2)))
	((${long#* } * 10 <= ${short#* } * 11)) || fail "$1 grew from ${short#* } to ${long#* } KiB"
}

@test "legion_prof finds every cause in random runs" {
	judge_ordeal judge none 0 1
	judge_ordeal judge equal-times 0 1
}

@test "legion_prof finds every cause after losses" {
	judge_ordeal judge loss 0 1
	judge_ordeal judge drops 0 1
}

@test "legion_prof finds every cause after a late attach, or with classes off" {
	judge_ordeal judge window 1 3 4
	judge_ordeal judge classes 1 4 14
}

@test "legion_prof opens the logs of garbage, of evictions and of one node alone" {
	judge_ordeal judge_partial garbage 0 1 2
	judge_ordeal judge_partial tight-limits 0 1
	judge_ordeal judge_partial window 15
}

@test "memory is flat with ever-new ids, names and threads" {
	assert_flat chain 400000
	assert_flat waits 400000
	assert_flat ranges 200000
	assert_flat threads 400000
}
