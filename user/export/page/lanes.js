// Turns the spans of a lane into one line of pixels, at a cost that depends on the pixels alone.
import { firstAbove } from "./series.js";

/** @typedef {import("./series.js").Spans} Spans */
/** @typedef {{item: number, left: number, right: number}} Bar a span that is drawn on its own */

/** Narrower spans have no gap after them, and are merged when they share a pixel. */
const WIDE_PIXELS = 4;
const FAINTEST = 0.3;

/** @param {number} rgb @param {number} opacity */
function pixel(rgb, opacity) {
	return (Math.round(255 * opacity) << 24) | ((rgb & 255) << 16) | (rgb & 0xff00) | (rgb >> 16);
}

/**
 * Where several spans share a pixel, it has the colour of the one in the middle of their busy time,
 * and is the fainter the less busy it is.
 * @param {Uint32Array} line
 * @param {Spans} spans
 * @param {{from: number, to: number}} view
 * @param {(item: number) => number} colour
 */
export function rasterise(line, spans, { from, to }, colour) {
	const { start, stop, busy, item, hidden } = spans;
	const scale = line.length / (to - from);
	/** @type {Bar[]} */
	const bars = [];
	let merged = hidden[firstAbove(hidden, from - 1e-3)] <= to;
	let filled = 0;
	let i = firstAbove(stop, from - 1e-3);
	line.fill(0);
	while (i < item.length && start[i] <= to) {
		const left = Math.min(line.length - 1, Math.max(0, Math.floor((start[i] - from) * scale)));
		if ((stop[i] - start[i]) * scale >= WIDE_PIXELS) {
			const right = Math.max(2, Math.min(line.length + 1, Math.round((stop[i] - from) * scale)));
			line.fill(pixel(colour(item[i]), 1), Math.max(left, filled), right - 1);
			bars.push({ item: item[i++], left: Math.max(left, filled), right: right - 1 });
			continue;
		}
		let next = firstAbove(start, from + (left + 1) / scale, i + 1);
		if ((stop[next - 1] - start[next - 1]) * scale >= WIDE_PIXELS) next--;
		const right = Math.max(left + 1, Math.round((stop[next - 1] - from) * scale));
		const middle = Math.min(next, firstAbove(busy, (busy[i] + busy[next]) / 2, i + 1)) - 1;
		const share = next - i > 1 ? Math.min(1, ((busy[next] - busy[i]) * scale) / (right - left)) : 1;
		line.fill(pixel(colour(item[middle]), FAINTEST + (1 - FAINTEST) * share), left, right);
		merged ||= next - i > 1;
		filled = right;
		i = next;
	}
	return { bars, merged };
}

/**
 * The runs of pixels that spans cover, each as its left edge and its width.
 * @param {Spans} spans
 * @param {{from: number, to: number}} view
 * @param {number} width
 */
export function covered(spans, view, width) {
	const line = new Uint32Array(width);
	const runs = [];
	rasterise(line, spans, view, () => 0);
	for (let x = 0, end = 1; x < width; x = end++) {
		while (end < width && !line[end] === !line[x]) end++;
		if (line[x]) runs.push([x, end - x]);
	}
	return runs;
}
