# shellcheck shell=bash

# agrees_with_legion_prof LOG KINDS: on each kind's count, total time and running time. It prints
# nanoseconds up to a second, and four digits from there on.
agrees_with_legion_prof() {
	need "$LEGION_PROF" || return
	"$PROFTRACE" report --json "$1" |
		jq -r '.tasks[] | "\(.name) \(.count) \(.running_ns + .waiting_ns) \(.self_ns)"' >ours
	"$LEGION_PROF" statistics "$1" >theirs
	assert_equal "$(awk '
		function same(ns, us) { return (us * 1000 - ns) ^ 2 <= (us < 1e6 ? 0.5 : ns / 2000) ^ 2 }
		NR == FNR { count[$1] = $2; total[$1] = $3; running[$1] = $4; next }
		$1 == "Task" && $3 == "Variant" { name = $2 }
		$1 == "Invocations:" { agrees = name in count && count[name] == $2 }
		$1 == "Total" { agrees = agrees && same(total[name], $3) }
		$1 == "Running" { agreeing += agrees && same(running[name], $3) }
		END { print agreeing }' ours theirs)" "$2" || { cat ours theirs && false; }
}
