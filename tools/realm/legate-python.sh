#!/bin/bash
# legate-python.sh ARGUMENT...: the Python that tools/setup/legate.sh installed, on two CPUs.
# LEGATE_OPTIONS adds to Legate's options.
set -euo pipefail

environment=${PROFTRACE_CACHE:-/var/cache/proftrace}/legate-26.6.1
build=${BUILD:-$(dirname "$0")/../../build}
libraries=$(echo "$environment"/lib/python3*/site-packages/nvidia/cu13/lib)

if [[ ! -e $environment/.complete ]]; then
	echo "Legate is not installed; run \`sudo tools/setup/legate.sh\`" >&2
	exit 1
fi
if [[ $(/sbin/ldconfig -p) != *libcuda.so.1* ]]; then
	libraries+=:${build%/sanitize}/realm/no-gpu
fi
export LD_LIBRARY_PATH=$libraries${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
export LEGATE_CONFIG="--cpus 2 --gpus 0 --sysmem 2000 ${LEGATE_OPTIONS-}"
exec "$environment/bin/python" "$@"
