#!/usr/bin/env bats
# Exact values from every compiler and linker, in C and C++, through each transport.

load ../helpers
load ../tracing/helpers

export BATS_TEST_TIMEOUT=3600

# A stripped file has no symbols for operands such as table(%rip), and the refusal names this flag.
STYLES=('-O2 -fPIE -pie' '-O0 -fno-pie -no-pie' '-O2 -static' '-O2 -s -DSTAP_SDT_ARG_CONSTRAINT=r' '-O2 -flto'
	'-Os -fno-pie -no-pie -ffunction-sections -fdata-sections -Wl,--gc-sections')

every_build_is_exact() {
	need "$1" ld.gold ld.lld ld.mold
	for linker in bfd gold lld mold; do
		for style in "${STYLES[@]}"; do
			# lld cannot read gcc's intermediate code.
			[[ "$1 $linker $style" != g*lld*-flto ]] || continue
			for transport in '' -DPLAIN_SDT '-DPLAIN_SDT -D_SDT_HAS_SEMAPHORES'; do
				# shellcheck disable=SC2086
				values_are_exact "$1" -fuse-ld=$linker $style $transport
			done
		done
	done
}

@test "gcc" {
	every_build_is_exact gcc
}

@test "g++" {
	every_build_is_exact g++
}

@test "clang" {
	every_build_is_exact clang
}

@test "clang++" {
	every_build_is_exact clang++
}
