#!/usr/bin/env bats
# Long runs of the model on its own.

load ../helpers

@test "a hundred million events leave memory flat, and so does work that never ends" {
	local load short long
	for load in scattered:33000000 leaks:20000000; do
		short=$("$BUILD/tests/model/soak" "${load%:*}" $((${load#*:} / 10)))
		long=$("$BUILD/tests/model/soak" "${load%:*}" "${load#*:}")
		((${long#* } * 10 <= ${short#* } * 11)) || fail "$load: ${short#* } to ${long#* } KiB"
	done
}

@test "a thousand random runs of each sort give valid logs" {
	make -s -C "$ROOT" BUILD="$BUILD" "${BUILD#"$ROOT"/}/tests/unit/model_property_test"
	MODEL_SEEDS=1000 "$BUILD/tests/unit/model_property_test"
}
