// Questions about a run. Nothing here touches the page.
import { LINK, MARK, NOT_MEASURED, ROW } from "./load.js";
import { firstAbove } from "./series.js";

/** @typedef {import("./load.js").Run} Run */

/** @param {Run} run @param {number} item */
export function titleOf(run, item) {
	const name = run.names[run.items.name[item]] + run.types[run.items.type[item]].suffix;
	return run.items.marks[item] & MARK.summary ? `${name} and ${countOf(run, item) - 1} more` : name;
}

/** @param {Run} run @param {number} item */
export function colourOf(run, item) {
	return run.types[run.items.type[item]].colour || run.colours[run.items.name[item]];
}

/** How many of the log's items this one stands for. @param {Run} run @param {number} item */
export function countOf(run, item) {
	return run.items.marks[item] & MARK.summary ? run.items.idLow[item] : 1;
}

/** @param {Run} run @param {number} item */
export function idOf(run, item) {
	const id = (BigInt(run.items.idHigh[item] >>> 0) << 32n) | BigInt(run.items.idLow[item] >>> 0);
	return id && !(run.items.marks[item] & MARK.summary) ? `0x${id.toString(16)}` : "";
}

/** @param {Run} run @param {number} item */
export function placeOf(run, item) {
	const row = run.rows[run.items.row[item]];
	return run.logs.length > 1 && row.group ? `${run.groups[row.group].node} ${row.name}` : row.name;
}

/**
 * Counts and times by type and name, longest first. A task's waits are left out of its time.
 * @param {Run} run
 * @param {number} first
 * @param {number} end
 */
export function totals(run, first, end) {
	const { start, stop, name, type, marks, amount, owner } = run.items;
	/** @type {Map<number, {item: number, count: number, time: number}>} */
	const found = new Map();
	for (let i = first; i < end; i++) {
		const waiting = type[i] === run.type.wait;
		const item = waiting ? owner[i] : i;
		if (item < 0 || type[i] === run.type.instance || type[i] === run.type.loss) continue;
		const key = name[item] * run.types.length + type[item];
		let total = found.get(key);
		if (!total) found.set(key, (total = { item, count: 0, time: 0 }));
		const time = marks[i] & MARK.summary ? amount[i] : stop[i] - start[i];
		total.time += waiting ? -time : time;
		total.count += waiting ? 0 : countOf(run, i);
	}
	return [...found.values()].sort((a, b) => b.time - a.time);
}

/**
 * Which items have `text` in their name, or as their type or id. Quotes ask for a whole name.
 * @param {Run} run
 * @param {string} text
 */
export function search(run, text) {
	const { name, type, marks, idHigh, idLow } = run.items;
	const query = text.trim().toLowerCase();
	const whole = /^"(.*)"$/s.exec(text.trim())?.[1];
	const byName = run.names.map(
		(candidate) => candidate === whole || candidate.toLowerCase().includes(query),
	);
	const byType = query === "critical" ? -1 : run.types.findIndex((candidate) => candidate.name === query);
	const byMarks = query === "clipped" ? NOT_MEASURED : query === "critical" ? MARK.critical : 0;
	const id = /^0x0*[1-9a-f][0-9a-f]{0,15}$/.test(query) ? BigInt(query) : 0n;
	const [high, low] = id ? [Number(id >> 32n) | 0, Number(id & 0xffffffffn) | 0] : [NaN, NaN];
	const found = new Uint8Array(name.length);
	let count = 0;
	for (let i = 0; i < found.length; i++) {
		// Waits and steps have their task's name, and would count it again.
		const named = byName[name[i]] && i >= run.stepCount && type[i] !== run.type.wait;
		if (named || type[i] === byType || marks[i] & byMarks || (idLow[i] === low && idHigh[i] === high)) {
			found[i] = 1;
			count++;
		}
	}
	return { found, count };
}

/**
 * The match that follows `current` in time (direction 1) or precedes it (-1), wrapping round.
 * @param {Run} run
 * @param {Uint8Array} found
 * @param {number} current
 * @param {number} direction
 */
export function nextMatch(run, found, current, direction) {
	const { start } = run.items;
	/** @param {number} a @param {number} b */
	const before = (a, b) => direction * (start[a] - start[b] || a - b) < 0;
	let [first, next] = [-1, -1];
	for (let i = 0; i < found.length; i++) {
		if (!found[i]) continue;
		if (first < 0 || before(i, first)) first = i;
		if (current >= 0 && before(current, i) && (next < 0 || before(i, next))) next = i;
	}
	return next < 0 ? first : next;
}

/**
 * The next (direction 1) or previous (-1) step of the critical path from an item, or -1.
 * @param {Run} run
 * @param {number} item or -1 to begin at one end
 * @param {number} direction
 */
export function nextStep(run, item, direction) {
	const starts = run.items.start.subarray(0, run.stepCount);
	let step = direction > 0 ? 0 : run.stepCount - 1;
	if (item >= run.stepCount)
		step =
			direction > 0
				? firstAbove(starts, run.items.stop[item] - 1)
				: firstAbove(starts, run.items.start[item] - 1) - 1;
	else if (item >= 0) step = item + direction;
	return step < run.stepCount ? step : -1;
}

/**
 * What an item is tied to. Links are given by index; those of a task include those of its waits.
 * @param {Run} run
 * @param {number} item
 */
export function relations(run, item) {
	const { items, links } = run;
	/** @type {Record<"waits" | "creator" | "inputs" | "outputs" | "created", number[]>} */
	const related = { waits: [], creator: [], inputs: [], outputs: [], created: [] };
	for (let i = item + 1; items.row[i] === items.row[item] && items.start[i] <= items.stop[item]; i++)
		if (items.owner[i] === item && items.type[i] === run.type.wait) related.waits.push(i);
	const waits = new Set(related.waits);
	for (let i = 0; i < links.to.length; i++) {
		const creation = links.type[i] === LINK.created;
		if (links.from[i] === item) related[creation ? "created" : "outputs"].push(i);
		else if (links.to[i] === item || (waits.size && waits.has(links.to[i])))
			related[creation ? "creator" : "inputs"].push(i);
	}
	return related;
}

/** @param {Run} run */
export function lossLanes(run) {
	return run.lanes.filter((lane) => lane.row === ROW.loss);
}
