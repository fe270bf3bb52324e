#!/bin/bash
# Small files with sites: one with every form of operand, and one with semaphores.
set -euo pipefail

cd "$(dirname "$0")/../.."
small=(-Os -nostdlib -Iinclude '-Wl,-z,noseparate-code,-z,norelro,--unresolved-symbols=ignore-all')
cc "${small[@]}" -Wl,-e,main -static tests/tracing/operands.c -o "$1/operands"
cc "${small[@]}" -shared -fPIC -DNUMBER=1 -DPLAIN_SDT -D_SDT_HAS_SEMAPHORES tests/tracing/library.c -o "$1/library"
