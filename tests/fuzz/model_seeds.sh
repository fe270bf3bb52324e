#!/bin/bash
# model_seeds.sh FOLDER: any bytes are events, so the seeds only have to be long.
set -eu

for seed in {1..16}; do
	for block in {1..16}; do
		sha512sum <<<"$seed $block" | cut -c 1-128
	done | tr -d '\n' | tr a-f A-F | basenc --decode --base16 >"$1/seed-$seed"
done
