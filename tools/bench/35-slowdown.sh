#!/bin/bash
# Slowdown against task length for each tracer. It draws $BUILD/bench/slowdown.svg.
set -euo pipefail
. "$(dirname "$0")/events/peers.bash"

REPEATS=3
LENGTHS=(slowdown 100 1000000)

# The length at which the curve first falls to 1 %, between its two neighbours on log scales.
one_per_cent() {
	awk '$2 <= 1 { y = $2 > 0.05 ? $2 : 0.05
		print (NR == 1 ? $1 : exp(log(x0) + (log($1) - log(x0)) * log(y0) / (log(y0) - log(y)))) / 1000; exit }
		{ x0 = $1; y0 = $2 }' "$1"
}

start_lttng
for ((repeat = 0; repeat < REPEATS; repeat++)); do
	under_proftrace -- "$EVENTS" "${LENGTHS[@]}" >"staged.$repeat"
	under_proftrace -- "$EVENTS-sdt" "${LENGTHS[@]}" >"direct.$repeat"
	under_lttng 16 "$EVENTS-lttng" "${LENGTHS[@]}" >"lttng.$repeat"
	under_bpftrace "$EVENTS-sdt" "${LENGTHS[@]}" >"bpftrace.$repeat"
	row 'shortest task traced for 1 %, staged' us "$(one_per_cent "staged.$repeat")" LTTng-UST "$(one_per_cent "lttng.$repeat")" -
	row 'shortest task traced for 1 %, direct' us "$(one_per_cent "direct.$repeat")" - - -
done

for tracer in staged direct lttng bpftrace; do
	sort -g -k 1,1 -k 2,2 "$tracer".[0-9]* | awk -v repeats="$REPEATS" 'NR % repeats == int((repeats + 1) / 2) % repeats' >"$tracer.median"
done
gnuplot >"$BUILD/bench/slowdown.svg" <<'END'
set terminal svg size 720,420 font "sans-serif,14" background "white"
set logscale xy
set xlabel "task length"
set ylabel "slowdown"
set xtics ("100 ns" 1e2, "1 µs" 1e3, "10 µs" 1e4, "100 µs" 1e5, "1 ms" 1e6)
set ytics ("0.1 %%" 0.1, "1 %%" 1, "10 %%" 10, "100 %%" 100, "1000 %%" 1000)
set xrange [90:1.1e6]
set yrange [0.05:4000]
set grid
set style data linespoints
plot 1 with lines dashtype 2 linecolor "black" notitle, \
	"bpftrace.median" linewidth 2 linecolor "#D55E00" pointtype 9 title "bpftrace printf", \
	"direct.median" linewidth 2 linecolor "#56B4E9" pointtype 5 title "proftrace, direct", \
	"lttng.median" linewidth 2 linecolor "#E69F00" pointtype 13 title "LTTng-UST", \
	"staged.median" linewidth 2 linecolor "#0072B2" pointtype 7 title "proftrace, staged"
END
