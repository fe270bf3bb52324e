#!/bin/bash
# Installs the Python linters, which Debian 12 lacks or has only in old versions.
set -euo pipefail
. "$(dirname "$0")/lib.sh"

cached linters-1 python_environment ruff==0.12.12 mypy==1.17.1
