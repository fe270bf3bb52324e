#!/bin/bash
# The slowdown of CPython and PostgreSQL under their presets, in paired runs. Each times itself.
set -euo pipefail
. "$(dirname "$0")/events/peers.bash"

PAIRS=21
QUERIES=3000
bin=$(find /usr/lib/postgresql -maxdepth 2 -name bin | sort -V | tail -n 1)
as_nobody=(setpriv --reuid nobody --regid nogroup --clear-groups)

# python_program CALLS LENGTH: calls a function that sums so many numbers in C.
python_program() {
	echo "import time
def work():
    return sum(range($2))
start = time.perf_counter()
for _ in range($1): work()
print(time.perf_counter() - start)"
}

# postgres_seconds [TRACER...]
postgres_seconds() {
	"$@" "${as_nobody[@]}" "$bin/postgres" --single -F -D cluster/data postgres <queries.sql 2>postgres.err |
		grep -oP 'now = "\K[0-9.]+' | awk 'NR == 1 { first = $1 } END { print $1 - first }'
}

chmod 755 .
install -d -o nobody cluster
"${as_nobody[@]}" "$bin/initdb" --no-sync --locale C -A trust -D cluster/data >/dev/null
{
	echo 'select extract(epoch from clock_timestamp()) as now'
	for ((i = 0; i < QUERIES; i++)); do
		echo "select relname from pg_class where oid = 1259"
	done
	echo 'select extract(epoch from clock_timestamp()) as now'
} >queries.sql

untraced_python() {
	/usr/bin/python3 -S -c "$(python_program "$@")"
}

traced_python() {
	under_proftrace --span python -- /usr/bin/python3 -S -c "$(python_program "$@")"
}

traced_postgres() {
	postgres_seconds under_proftrace --span postgresql --
}

pairs $PAIRS 'CPython, functions of some 30 us' 'ratio<=1.02' traced_python untraced_python 6000 3000
pairs 5 'CPython, functions near empty' - traced_python untraced_python 200000 1
pairs $PAIRS 'PostgreSQL, one-row queries' 'ratio<=1.02' traced_postgres postgres_seconds
