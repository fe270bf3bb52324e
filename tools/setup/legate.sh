#!/bin/bash
# Installs cuPyNumeric and Legate, 2.7 GB, for the full tests and the benchmarks.
set -euo pipefail
. "$(dirname "$0")/lib.sh"

install_packages libatomic1
# cuPyNumeric links the CUDA runtime but does not list it as a dependency.
cached legate-26.6.1 python_environment --no-compile nvidia-cupynumeric==26.6.1 \
	nvidia-cuda-runtime==13.5.76
