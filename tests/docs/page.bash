# shellcheck shell=bash
# What a page's commands find when tests/docs.bats runs them. tests/docs/PAGE.sh adds to it.

# These change the machine, or run this very test. tests/full/fresh.bats runs them for real.
make() {
	local argument
	for argument in "$@"; do
		[[ $argument == -* || $argument == *=* ]] ||
			grep -qE "^([^#=:	]* )?$argument( [^=:]*)?:" "$ROOT/Makefile" "$ROOT"/mk/*.mk ||
			[[ $argument =~ ^setup-(build|test|bench|full)$ ]] ||
			fail "make has no target $argument" || return
	done
}

apt() { :; }
apt-get() { :; }

sudo() {
	while [[ $1 == -* ]]; do
		shift
	done
	if [[ $1 == *=* ]]; then
		env "$@"
	else
		"$@"
	fi
}

# begin_block LINE TRACES: a block that traces finds no log in its way; any other finds one to read.
begin_block() {
	echo "--- the block at line $1"
	if (($2)); then
		rm -f prof_*.gz
	elif [[ ! -e prof_0.gz ]]; then
		cp "$BATS_FILE_TMPDIR/prof_0.gz" .
	fi
}

cp "$BATS_FILE_TMPDIR"/{before,after}.gz .
ln -s "$ROOT/include" "$ROOT/tools" .
mkdir build
ln -s "$BUILD"/* build
PATH=$(dirname "$PROFTRACE"):$PATH
