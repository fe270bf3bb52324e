# shellcheck shell=bash
# What every benchmark needs: a scratch folder, and rows for table.py.

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
unset SUDO_UID SUDO_GID

# row MEASURE UNIT OURS PEER_NAME PEER TARGET
row() {
	(IFS=$'\t' && echo "$*")
}

calculate() {
	awk "BEGIN { printf \"%.6g\", $1 }"
}

# quietly COMMAND...: shows its stderr only if it fails.
quietly() {
	"$@" 2>"$scratch/stderr" || { cat "$scratch/stderr" >&2 && false; }
}

# pairs COUNT MEASURE TARGET OURS UNTRACED ARGUMENT...: runs both functions with the arguments, in
# alternating order. Each prints the seconds that it took.
pairs() {
	local pair ours untraced
	for ((pair = 0; pair < $1; pair++)); do
		((pair % 2)) || untraced=$("$5" "${@:6}")
		ours=$("$4" "${@:6}")
		((pair % 2 == 0)) || untraced=$("$5" "${@:6}")
		row "$2" s "${ours% s}" untraced "${untraced% s}" "$3"
	done
}
