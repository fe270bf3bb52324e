// Checks the page's fast drawing against the slow, obvious way, on seeded random data.
import assert from "node:assert/strict";
import { rasterise } from "../../user/export/page/lanes.js";
import { Levels, Spans } from "../../user/export/page/series.js";

const WIDTH = 200;
let state = 1;

function below(limit) {
	state = (state * 48271) % 2147483647;
	return state % limit;
}

function randomSpans(overlapping) {
	const count = 1 + below(400);
	const [start, stop] = [new Float64Array(count), new Float64Array(count)];
	for (let i = 0, time = 0; i < count; i++) {
		start[i] = time + below(below(20) ? 30 : 3000);
		stop[i] = start[i] + below(below(20) ? 30 : 3000);
		time = overlapping ? start[i] : stop[i];
	}
	return new Spans({ start, stop, item: Int32Array.from(start.keys()) }, (_, length) => length);
}

/** Nothing is drawn far from every span, and no span is far from what is drawn. */
function checkSpans(spans, view) {
	const line = new Uint32Array(WIDTH);
	const near = new Uint8Array(WIDTH);
	const pixel = (time) => Math.floor(((time - view.from) * WIDTH) / (view.to - view.from));
	rasterise(line, spans, view, () => 0);
	for (const i of spans.all.item) {
		const [left, right] = [pixel(spans.all.start[i]), pixel(spans.all.stop[i])];
		near.fill(1, Math.max(0, left - 1), Math.max(0, right + 2));
		for (let x = Math.max(3, left); x <= Math.min(WIDTH - 4, right); x++)
			assert.ok(line.subarray(x - 3, x + 2).some(Boolean), `span ${i} is missing at ${x}`);
	}
	line.forEach((colour, x) => assert.ok(!colour || near[x], `pixel ${x} shows nothing real`));
}

function checkLevels() {
	const values = new Float64Array(WIDTH * 5);
	const [times, levels] = [[], []];
	for (let time = below(50); time < values.length; time += 1 + below(12)) {
		times.push(time);
		levels.push(below(9));
		values.fill(levels.at(-1), time);
	}
	new Levels(Float64Array.from(times), Float64Array.from(levels))
		.means(0, values.length, WIDTH)
		.forEach((mean, x) =>
			assert.equal(mean, values.subarray(5 * x, 5 * x + 5).reduce((a, b) => a + b) / 5),
		);
}

for (let round = 0; round < 600; round++) {
	const from = below(5000);
	checkSpans(randomSpans(round % 2), { from, to: from + 20 + below(2 ** below(18)) });
	checkLevels();
}
