// Sorted data that can be drawn in time proportional to the pixels, whatever its size.

/**
 * The first index from `from` on whose value is above `limit`. Quick when that is near `from`.
 * @param {Float64Array} sorted
 * @param {number} limit
 */
export function firstAbove(sorted, limit, from = 0) {
	let low = from;
	let high = from;
	for (let step = 1; high < sorted.length && sorted[high] <= limit; step *= 2) {
		low = high + 1;
		high += step;
	}
	high = Math.min(high, sorted.length);
	while (low < high) {
		const middle = (low + high) >>> 1;
		if (sorted[middle] <= limit) low = middle + 1;
		else high = middle;
	}
	return low;
}

/** @typedef {{start: Float64Array, stop: Float64Array, item: Int32Array}} Intervals by start */

/**
 * @param {Intervals} intervals
 * @param {(index: number) => boolean} wanted
 * @returns {Intervals}
 */
function subset({ start, stop, item }, wanted) {
	const indices = [];
	for (let i = 0; i < item.length; i++) if (wanted(i)) indices.push(i);
	const kept = {
		start: new Float64Array(indices.length),
		stop: new Float64Array(indices.length),
		item: new Int32Array(indices.length),
	};
	indices.forEach((i, at) => {
		kept.start[at] = start[i];
		kept.stop[at] = stop[i];
		kept.item[at] = item[i];
	});
	return kept;
}

/**
 * Where intervals overlap, the earlier one is on top. Returns what is left to see, and the starts of
 * those that are wholly hidden.
 * @param {Intervals} all
 */
function flatten(all) {
	/** @type {number[]} */
	const hidden = [];
	if (all.start.every((start, i) => !i || start >= all.stop[i - 1])) return { shown: all, hidden };
	let reach = -Infinity;
	const shown = subset(all, (i) => {
		const seen = all.start[i] >= reach || all.stop[i] > reach;
		if (seen) reach = all.stop[i];
		else hidden.push(all.start[i]);
		return seen;
	});
	for (let i = 1; i < shown.item.length; i++) shown.start[i] = Math.max(shown.start[i], shown.stop[i - 1]);
	return { shown, hidden };
}

/** The intervals of one lane, each a part of an item. */
export class Spans {
	/**
	 * @param {Intervals} all
	 * @param {(item: number, length: number) => number} busyTime
	 */
	constructor(all, busyTime) {
		const { shown, hidden } = flatten(all);
		this.all = all;
		this.busyTime = busyTime;
		this.start = shown.start;
		this.stop = shown.stop;
		this.item = shown.item;
		this.hidden = new Float64Array(hidden);
		/** The busy time before each span. */
		this.busy = new Float64Array(this.item.length + 1);
		for (let i = 0; i < this.item.length; i++)
			this.busy[i + 1] = this.busy[i] + busyTime(this.item[i], this.stop[i] - this.start[i]);
	}

	/** @param {(item: number) => boolean} wanted */
	filter(wanted) {
		const { item } = this.all;
		return item.every(wanted)
			? this
			: new Spans(
					subset(this.all, (i) => wanted(item[i])),
					this.busyTime,
				);
	}

	/**
	 * The item at `time`, or else the nearest within `slack`, or -1.
	 * @param {number} time
	 * @param {number} slack
	 */
	itemAt(time, slack) {
		const after = firstAbove(this.stop, time);
		let best = -1;
		for (const i of [after - 1, after]) {
			const distance = Math.max(this.start[i] - time, time - this.stop[i], 0);
			if (distance <= slack) [best, slack] = [this.item[i], distance];
		}
		return best;
	}
}

/** A value that changes in steps, and is 0 before the first. */
export class Levels {
	/**
	 * @param {Float64Array} time
	 * @param {Float64Array} value
	 */
	constructor(time, value) {
		this.time = time;
		this.value = value;
		this.peak = value.reduce((a, b) => Math.max(a, b), 0);
		/** The integral up to each step. */
		this.area = new Float64Array(time.length);
		for (let i = 1; i < time.length; i++)
			this.area[i] = this.area[i - 1] + value[i - 1] * (time[i] - time[i - 1]);
	}

	/**
	 * The mean in each of `count` equal parts of an interval.
	 * @param {number} from
	 * @param {number} to
	 * @param {number} count
	 */
	means(from, to, count) {
		const { time, value, area } = this;
		const means = new Float64Array(count);
		const width = (to - from) / count;
		let first = firstAbove(time, from);
		for (let part = 0; part < count; part++) {
			const [start, stop] = [from + part * width, from + (part + 1) * width];
			const next = firstAbove(time, stop, first);
			const before = first ? value[first - 1] : 0;
			means[part] =
				next === first
					? before
					: (before * (time[first] - start) +
							(area[next - 1] - area[first]) +
							value[next - 1] * (stop - time[next - 1])) /
						width;
			first = next;
		}
		return means;
	}
}
