#!/bin/bash
# A log with every type of record, plain and compressed, in the newest and the oldest format.
set -euo pipefail

cp "$(dirname "$0")/../log/every-record.gz" "$1/new.gz"
"$PROFTRACE" repair "$1/new.gz" --log-version 1008 --force -o "$1/old.gz" 2>/dev/null
gzip -dkf "$1/new.gz" "$1/old.gz"
