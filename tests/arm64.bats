#!/usr/bin/env bats
# The header and the BPF code, cross-compiled.
# bats file_tags=plain

load helpers

ARM64_HEADERS=/usr/aarch64-linux-gnu/include

@test "the header compiles for arm64, as C11 and C++11, with arm64 probe sites" {
	need clang "$ARM64_HEADERS"
	for language in "c -std=c11" "c++ -std=c++11"; do
		for optimisation in -O0 -O2; do
			# shellcheck disable=SC2086
			clang --target=aarch64-linux-gnu -nostdlibinc -isystem "$ARM64_HEADERS" -I"$ROOT/include" \
				-DPROFTRACE_SHOW_WARNINGS -Wall -Wextra -Werror "$optimisation" -fPIC \
				-x $language -c "$ROOT/tests/install/app.c"
			run -0 readelf --file-header --notes app.o
			assert_contains "$output" AArch64
			assert_contains "$output" "Name: task_begin"
			[[ $output =~ Arguments:\ 8@x[0-9] ]]
		done
	done
}

@test "the BPF code compiles for arm64, to the programs that the native object has" {
	need clang "$ARM64_HEADERS"
	programs() {
		readelf --wide --symbols "$1/gen/proftrace.bpf.o" | awk '$4 == "FUNC" && $5 == "GLOBAL" { print $8 }' | sort
	}
	make --silent -C "$ROOT" BUILD="$PWD" BPF_ARCH=arm64 BPF_CC="clang -isystem $ARM64_HEADERS" \
		"$PWD/gen/proftrace.bpf.o"
	[[ -n $(programs .) ]]
	assert_equal "$(programs .)" "$(programs "$BUILD")"
}
