#!/bin/bash
# Unpacks Slurm from Debian's packages. Installing those would start its daemons.
set -euo pipefail
. "$(dirname "$0")/lib.sh"

install_packages iproute2 libhwloc15 liblz4-1 libnuma1 libpam0g libreadline8
cached slurm-1 unpack_packages slurm-client slurmctld slurmd slurm-wlm-basic-plugins
