// Unpacks what page_data.c wrote. Times count from the start of the timeline, in nanoseconds.
import { Levels, Spans } from "./series.js";

/**
 * @typedef {object} Description
 * @property {number} origin the log's time at the start of the timeline
 * @property {number} length
 * @property {number} summary items shorter than this were merged
 * @property {boolean} windowed
 * @property {{file: string, host: string, writer: string, fired: number, lost: number,
 *   correction: number}[]} logs
 * @property {string[]} notes
 * @property {string[]} names
 * @property {number[]} colours
 * @property {{name: string, suffix: string, colour: number}[]} types
 * @property {{node: string, name: string}[]} groups
 * @property {{name: string, group: number}[]} rows
 * @property {{group: number, memory: boolean, row: number, limit: number, scale: number}[]} counters
 */

/**
 * @typedef {object} Lane
 * @property {number} row
 * @property {number} band
 * @property {number} folded how many more lanes it stands for
 * @property {Spans} spans
 * @property {Spans} [critical] the stretches of the critical path that ran here
 * @property {number} top where it is drawn, or -1 while its group is closed
 * @property {number} height
 */

/** @typedef {Awaited<ReturnType<typeof loadRun>>} Run */

/** As in timeline.h. */
export const MARK = {
	clippedStart: 1,
	clippedStop: 2,
	invented: 4,
	critical: 8,
	moreInputs: 16,
	summary: 32,
};
export const NOT_MEASURED = MARK.clippedStart | MARK.clippedStop | MARK.invented;
export const LINK = { created: 0, decided: 1, awaited: 2 };
export const ROW = { path: 0, loss: 1 };

class ColumnReader {
	/** @param {Uint8Array} bytes */
	constructor(bytes) {
		this.bytes = bytes;
		this.at = 0;
	}

	number() {
		let byte = this.bytes[this.at++];
		const negative = byte & 1;
		let size = (byte & 127) >> 1;
		for (let weight = 64; byte > 127; weight *= 128) {
			byte = this.bytes[this.at++];
			size += (byte & 127) * weight;
		}
		return negative ? -size - 1 : size;
	}

	/**
	 * @template {Float64Array | Int32Array | Uint8Array} T
	 * @param {new (length: number) => T} Kind
	 */
	column(Kind) {
		const values = new Kind(this.number());
		for (let i = 0, value = 0; i < values.length; i++) values[i] = value += this.number();
		return values;
	}
}

/** @param {string} base64 */
async function inflate(base64) {
	const text = atob(base64);
	const packed = new Uint8Array(text.length);
	for (let i = 0; i < text.length; i++) packed[i] = text.charCodeAt(i);
	const source = new ReadableStream({
		start(stream) {
			stream.enqueue(packed);
			stream.close();
		},
	});
	return new Uint8Array(
		await new Response(source.pipeThrough(new DecompressionStream("deflate"))).arrayBuffer(),
	);
}

/** @param {ColumnReader} reader */
function readItems(reader) {
	const items = {
		start: reader.column(Float64Array),
		stop: reader.column(Float64Array),
		ready: reader.column(Float64Array),
		create: reader.column(Float64Array),
		amount: reader.column(Float64Array),
		idHigh: reader.column(Int32Array),
		idLow: reader.column(Int32Array),
		name: reader.column(Int32Array),
		detail: reader.column(Int32Array),
		row: reader.column(Int32Array),
		owner: reader.column(Int32Array),
		type: reader.column(Uint8Array),
		marks: reader.column(Uint8Array),
	};
	for (let i = 0; i < items.start.length; i++) {
		items.stop[i] += items.start[i];
		items.ready[i] = items.start[i] - items.ready[i];
		items.create[i] = items.ready[i] - items.create[i];
	}
	return items;
}

/**
 * @param {ColumnReader} reader
 * @param {ReturnType<typeof readItems>} items
 * @returns {Lane[]}
 */
function readLanes(reader, items) {
	const item = reader.column(Int32Array);
	const start = reader.column(Float64Array);
	const stop = reader.column(Float64Array);
	const [rows, bands, counts, folded] = [0, 1, 2, 3].map(() => reader.column(Int32Array));
	for (let i = 0; i < item.length; i++) {
		start[i] += items.start[item[i]];
		stop[i] = items.stop[item[i]] - stop[i];
	}
	/** @type {Spans["busyTime"]} */
	const busyTime = (index, length) => (items.marks[index] & MARK.summary ? items.amount[index] : length);
	let end = 0;
	return Array.from(rows, (row, i) => {
		const first = end;
		end += counts[i];
		const spans = new Spans(
			{
				start: start.subarray(first, end),
				stop: stop.subarray(first, end),
				item: item.subarray(first, end),
			},
			busyTime,
		);
		return { row, band: bands[i], folded: folded[i], spans, top: -1, height: 0 };
	});
}

/**
 * Returns each item's first lane, and tells each lane its part of the critical path.
 * @param {ReturnType<typeof readItems>} items
 * @param {Lane[]} lanes
 * @param {number} stepType
 */
function indexLanes(items, lanes, stepType) {
	const laneOf = new Int32Array(items.start.length);
	for (let lane = lanes.length - 1; lane >= 0; lane--)
		for (const item of lanes[lane].spans.all.item) laneOf[item] = lane;
	/** @type {number[][]} */
	const steps = lanes.map(() => []);
	for (let i = 0; items.row[i] === ROW.path; i++)
		if (items.type[i] === stepType && items.owner[i] >= 0) steps[laneOf[items.owner[i]]].push(i);
	lanes.forEach((lane, i) => {
		if (!steps[i].length) return;
		const item = new Int32Array(steps[i]);
		const [start, stop] = [items.start, items.stop].map((times) =>
			new Float64Array(item).map((step) => times[step]),
		);
		lane.critical = new Spans({ start, stop, item }, lane.spans.busyTime);
	});
	return laneOf;
}

/** @param {string} base64 */
export async function loadRun(base64) {
	const bytes = await inflate(base64);
	const textBytes = bytes.indexOf(0);
	/** @type {Description} */
	const description = JSON.parse(new TextDecoder().decode(bytes.subarray(0, textBytes)));
	const reader = new ColumnReader(bytes.subarray(textBytes + 1));
	const items = readItems(reader);
	const links = {
		from: reader.column(Int32Array),
		to: reader.column(Int32Array),
		type: reader.column(Uint8Array),
	};
	const lanes = readLanes(reader, items);
	const counters = description.counters.map((counter) => ({
		...counter,
		levels: new Levels(
			reader.column(Float64Array),
			reader.column(Float64Array).map((value) => value / counter.scale),
		),
	}));
	const type = Object.fromEntries(description.types.map(({ name }, index) => [name, index]));
	const laneOf = indexLanes(items, lanes, type.critical);
	let stepCount = 0;
	while (items.row[stepCount] === ROW.path) stepCount++;
	// The steps of the critical path are the first items, in time order. They span the program's work.
	const [from, to] = [items.start[0], items.stop[stepCount - 1]];
	const work = stepCount && from < to ? { from, to } : { from: 0, to: Math.max(1, description.length) };
	return { ...description, items, links, lanes, counters, type, laneOf, stepCount, work };
}
