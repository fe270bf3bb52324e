#!/usr/bin/env bats
# What `make install` and `make deb` give. tests/full/fresh.bats tries them on a bare system.
# bats file_tags=plain

load helpers

run_make() {
	make --silent -C "$ROOT" SETUP=no BUILD="${BUILD#"$ROOT"/}" "$@"
}

setup_file() {
	export INSTALLED="$BATS_FILE_TMPDIR/staged/opt/my tools"
	(umask 077 && run_make install DESTDIR="$BATS_FILE_TMPDIR/staged" PREFIX="/opt/my tools")
}

task_count() {
	"$PROFTRACE" report --json prof_0.gz |
		jq --arg name "$1" '[.tasks[] | select(.name | startswith($name)).count] | add'
}

assert_traces_app() {
	need_root
	"$INSTALLED/bin/proftrace" -- ./app
	assert_equal "$(task_count installed)" 1
}

complete_in_bash() {
	local COMP_WORDS=(proftrace "$@") COMP_CWORD=$# COMPREPLY
	# shellcheck source=/dev/null
	. "$INSTALLED/share/bash-completion/completions/proftrace"
	_proftrace proftrace "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
	echo "${COMPREPLY[*]}"
}

complete_in_fish() {
	# shellcheck disable=SC2016
	fish --no-config -c 'source $argv[1]; complete -C $argv[2]' \
		"$INSTALLED/share/fish/vendor_completions.d/proftrace.fish" "proftrace $*" | cut -f1 | xargs
}

complete_in_zsh() {
	timeout "$WAIT_SECONDS" zsh -f "$ROOT/tests/install/complete.zsh" \
		"$INSTALLED/share/zsh/site-functions" "proftrace $1" "$2"
}

@test "everybody can read what was installed, whatever the umask" {
	assert_equal "$(find "$INSTALLED" ! -perm -o=r)" ""
}

@test "pkg-config's flags build a program that can be traced" {
	need pkg-config
	export PKG_CONFIG_PATH=$INSTALLED/share/pkgconfig
	assert_equal "proftrace $(pkg-config --modversion proftrace)" "$("$PROFTRACE" version)"
	pkg-config --cflags --libs proftrace | xargs cc "$ROOT/tests/install/app.c" -o app
	assert_traces_app
}

@test "CMake's find_package builds a program that can be traced" {
	need cmake
	cmake -S "$ROOT/tests/install" -B . -DCMAKE_PREFIX_PATH="$INSTALLED"
	cmake --build .
	assert_traces_app
}

@test "the man page renders without a warning, and has every option of every command" {
	need man
	run -0 --separate-stderr env MANWIDTH=200 man --warnings -l "$INSTALLED/share/man/man1/proftrace.1"
	assert_equal "$stderr" ""
	for command in $(complete_in_bash ""); do
		for option in $("$PROFTRACE" "$command" --help | grep -oP '^  (-., |    )\K--[a-z-]+'); do
			assert_contains "$output" "$option"
			assert_contains "$(complete_in_bash "$command" "$option")" "$option"
		done
	done
	assert_contains "$output" "--ring-size"
}

@test "bash and fish complete commands, their own options, and process ids" {
	need fish
	for shell in bash fish; do
		assert_equal "$("complete_in_$shell" repo)" report
		assert_equal "$("complete_in_$shell" --ring)" --ring-size
		assert_equal "$("complete_in_$shell" report --js)" --json
		assert_equal "$("complete_in_$shell" report --ring)" ""
		assert_contains "$("complete_in_$shell" -p "$$")" "$$"
	done
}

@test "zsh completes commands, options and files" {
	need zsh
	touch some_log.gz
	complete_in_zsh repo rt
	complete_in_zsh --ring -size
	complete_in_zsh "report --js" on
	complete_in_zsh "report some" _log.gz
}

@test "uninstall removes every file of ours, and no other" {
	mkdir -p prefix/bin
	touch prefix/bin/other
	run_make install PREFIX="$PWD/prefix"
	prefix/bin/proftrace version
	run_make uninstall PREFIX="$PWD/prefix"
	assert_equal "$(find prefix ! -type d)" prefix/bin/other
}

@test "the package's binary finds the package's adapters, and runs the main job" {
	need_root
	need dpkg-deb "$BUILD/realm/stencil"
	run_make deb DEB_DIR="$PWD"
	assert_contains "$(dpkg-deb --field proftrace_*.deb Depends)" libbpf
	dpkg-deb --extract proftrace_*.deb root
	root/usr/bin/proftrace -- "$BUILD/realm/stencil"
	judge prof_0.gz
	assert_contains "$("$PROFTRACE" report --json prof_0.gz | jq -c '[.effects[].type]')" make_valid
	root/usr/bin/proftrace --force -- "$BUILD/openmp/cholesky-gcc" 4 8
	assert_equal "$(task_count "task in")" 20
}
