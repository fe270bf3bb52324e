#!/usr/bin/env bats
# Exact values from a sample of compilers, linkers and flags; tests/full/toolchains.bats has the rest.
# bats file_tags=plain

load helpers
load tracing/helpers

@test "our header at 300 sites: each linker, both compilers, C and C++" {
	need gcc g++ clang clang++ ld.gold ld.lld ld.mold
	values_are_exact bfd gcc -O0 -static -s
	values_are_exact gold g++ -O1 -no-pie -ffunction-sections -Wl,--gc-sections
	values_are_exact lld clang -O1 -flto -ffunction-sections -Wl,--gc-sections
	values_are_exact mold clang++ -O0
}

@test "plain sys/sdt.h at 300 sites, with the operands that each compiler chooses" {
	need gcc clang++ ld.gold
	values_are_exact bfd gcc -DPLAIN_SDT -O2 -flto -ffunction-sections -Wl,--gc-sections
	values_are_exact gold clang++ -DPLAIN_SDT -O2 -fno-pie -no-pie -ffunction-sections -Wl,--gc-sections
}

@test "plain sys/sdt.h with semaphores under lld and mold, which map their page twice" {
	need ld.lld ld.mold
	for linker in lld mold; do
		values_are_exact $linker cc -DPLAIN_SDT -D_SDT_HAS_SEMAPHORES -O1
		traces 0 --force --binary values -- sh -c ./values
		assert_values 2
	done
}

@test "such a program's forks are exact, and its exec of itself gets a remedy that works" {
	need ld.lld
	guarded=(cc -DPLAIN_SDT -D_SDT_HAS_SEMAPHORES -fuse-ld=lld)
	build_subject app "${guarded[@]}"
	traces 0 -- ./app tasks 10 parent fork tasks 5 child end
	assert_exact 30
	traces 0 --force -- ./app tasks 10 first exec ./app tasks 5 again
	assert_said 'warning: .*runs .*app again.*-Wl,-z,separate-loadable-segments'
	PROFTRACE_ATTACH=perf traces 0 --force --measure effects --binary app -- sh -c './app; ./app'
	assert_said 'warning: .*runs .*app again'
	build_subject app "${guarded[@]}" -Wl,-z,separate-loadable-segments
	traces 0 --force -- ./app tasks 10 first exec ./app tasks 5 again
	assert_exact 30
}

@test "every form of operand is decoded" {
	[[ $(uname -m) == x86_64 ]] || skip "these operands are x86-64's"
	traces 0 -- "$PROGRAMS/operands" forms
	assert_equal "$(wc -l <out)" 19
	assert_values 0
}

@test "an operand that cannot be read is refused by name, before the command starts" {
	[[ $(uname -m) == x86_64 ]] || skip "these operands are x86-64's"
	for form in '8f@%xmm0' '8@%xmm1' '16@%rax' '8@nowhere(%rip)' '8@%gs:8'; do
		cc "-DUNREADABLE=\"${form//%/%%}\"" "$SOURCES/operands.c" -o unreadable
		traces 125 -- ./unreadable forms
		assert_contains "$(<"$TRACER_LOG")" "cannot read argument '$form' of proftrace:make_valid"
		assert_equal "$(<out)" ""
	done
	strip -o stripped "$PROGRAMS/operands"
	traces 125 -- ./stripped forms
	assert_refused "cannot read argument '8@words\(%rip\)'" STAP_SDT_ARG_CONSTRAINT
}

@test "a file with more than 16 MiB of notes is refused under a memory cap, and still runs" {
	truncate -s 17M notes
	objcopy --update-section .note.stapsdt=notes "$DIRECT" huge
	ulimit -v 300000
	traces 1 list huge
	assert_refused 'more than 16 MiB of notes' fewer
	traces 0 -- ./huge tasks 1 a
	assert_said 'warning: .*huge is not searched for probes'
	assert_equal "$(<out)" "fired 2"
}
