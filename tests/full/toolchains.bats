#!/usr/bin/env bats
# Exact values from every compiler and linker, in C and C++, through each transport.

load ../helpers
load ../tracing/helpers

export BATS_TEST_TIMEOUT=3600

# A stripped file has no symbols for operands such as table(%rip), and the refusal names this flag.
STYLES=('-O2 -fPIE -pie' '-O0 -fno-pie -no-pie' '-O2 -static' '-O2 -s -DSTAP_SDT_ARG_CONSTRAINT=r' '-O2 -flto'
	'-Os -fno-pie -no-pie -ffunction-sections -fdata-sections -Wl,--gc-sections')

# every_build_is_exact COMPILER FLAG...
every_build_is_exact() {
	need "$1" ld.gold ld.lld ld.mold
	for style in "${STYLES[@]}"; do
		for linker in bfd gold lld mold; do
			# lld cannot read gcc's intermediate code.
			[[ "$1 $linker $style" != g*\ lld*-flto ]] || continue
			# shellcheck disable=SC2086
			values_are_exact $linker "$@" $style
		done
	done
}

@test "gcc with our header" {
	every_build_is_exact gcc
}

@test "gcc with plain sys/sdt.h" {
	every_build_is_exact gcc -DPLAIN_SDT
}

@test "gcc with semaphores" {
	every_build_is_exact gcc -DPLAIN_SDT -D_SDT_HAS_SEMAPHORES
}

@test "g++ with our header" {
	every_build_is_exact g++
}

@test "g++ with plain sys/sdt.h" {
	every_build_is_exact g++ -DPLAIN_SDT
}

@test "g++ with semaphores" {
	every_build_is_exact g++ -DPLAIN_SDT -D_SDT_HAS_SEMAPHORES
}

@test "clang with our header" {
	every_build_is_exact clang
}

@test "clang with plain sys/sdt.h" {
	every_build_is_exact clang -DPLAIN_SDT
}

@test "clang with semaphores" {
	every_build_is_exact clang -DPLAIN_SDT -D_SDT_HAS_SEMAPHORES
}

@test "clang++ with our header" {
	every_build_is_exact clang++
}

@test "clang++ with plain sys/sdt.h" {
	every_build_is_exact clang++ -DPLAIN_SDT
}

@test "clang++ with semaphores" {
	every_build_is_exact clang++ -DPLAIN_SDT -D_SDT_HAS_SEMAPHORES
}
