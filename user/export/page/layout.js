// The vertical arrangement: groups, rows, plots and lanes, with their labels.
import { byId, element, formatBytes, formatCount, formatShare } from "./format.js";

/** @typedef {import("./load.js").Run} Run */
/** @typedef {import("./load.js").Lane} Lane */

/**
 * A strip across the page, with one label.
 * @typedef {object} Strip
 * @property {number} top
 * @property {number} height
 * @property {boolean} heading
 * @property {Lane[]} lanes
 * @property {Run["counters"][number]} [counter] plotted at the top
 */

export const PLOT_HEIGHT = 38;
export const WAIT_BAND = 3;
const HEADING_HEIGHT = 24;
const MAX_OPEN_ROWS = 500;
const ROW_PADDING = 4;
/** For each band of page_layout.h: a lane's height, and what all its lanes may take together. */
const BANDS = [
	[22, 66],
	[6, 24],
	[16, 160],
	[7, 42],
];

/**
 * Returns the height that the lanes take.
 * @param {Lane[]} lanes those of one row
 * @param {number} top
 */
function stackLanes(lanes, top) {
	let height = 0;
	for (const lane of lanes) {
		const [full, budget] = BANDS[lane.band];
		const count = lanes.filter((other) => other.band === lane.band).length;
		lane.top = top + height;
		lane.height = Math.max(3, Math.min(full, Math.floor(budget / count)));
		height += lane.height;
	}
	return height;
}

/** @param {Run} run @param {Run["counters"][number]} counter */
function counterCaption(run, { memory, levels, limit }) {
	if (memory) return `peak ${formatBytes(levels.peak)}${limit ? ` of ${formatBytes(limit)}` : ""}`;
	return `${formatShare(levels.means(run.work.from, run.work.to, 1)[0] / limit)} of ${formatCount(limit)}`;
}

/** @param {Run} run */
function rowsByGroup(run) {
	/** @type {{name: string, lanes: Lane[], counter?: Run["counters"][number]}[]} */
	const rows = run.rows.map(({ name }) => ({ name, lanes: [] }));
	/** @type {(typeof rows)[]} */
	const groups = run.groups.map(() => []);
	for (const lane of run.lanes) rows[lane.row].lanes.push(lane);
	for (const counter of run.counters) {
		if (counter.memory) rows[counter.row].counter = counter;
		else groups[counter.group].push({ name: "Utilisation", lanes: [], counter });
	}
	rows.forEach((row, i) => row.lanes.length && groups[run.rows[i].group].push(row));
	return groups;
}

/** The groups that start closed, so that a run on many nodes opens quickly. @param {Run} run */
export function distantGroups(run) {
	return new Set(
		run.rows
			.slice(MAX_OPEN_ROWS)
			.map((row) => row.group)
			.filter((group) => group > 1),
	);
}

/**
 * Places every lane and writes the labels. Returns the strips, from the top.
 * @param {Run} run
 * @param {Set<number>} closed groups that show only their heading and utilisation
 */
export function arrange(run, closed) {
	/** @type {Strip[]} */
	const strips = [];
	const labels = document.createDocumentFragment();
	let top = 0;
	/** @param {HTMLElement} label @param {Omit<Strip, "top">} strip */
	const add = (label, strip) => {
		label.style.height = `${strip.height}px`;
		labels.append(label);
		strips.push({ ...strip, top });
		top += strip.height;
	};
	for (const lane of run.lanes) lane.top = -1;
	rowsByGroup(run).forEach((rows, index) => {
		const { node, name } = run.groups[index];
		if (index && rows.length) {
			const heading = element("button", "group", run.logs.length > 1 ? `${node} · ${name}` : name);
			heading.dataset.group = String(index);
			heading.setAttribute("aria-expanded", String(!closed.has(index)));
			const counter = closed.has(index) && !rows[0].counter?.memory ? rows[0].counter : undefined;
			add(heading, { height: HEADING_HEIGHT, heading: true, lanes: [], counter });
		}
		for (const { name: title, lanes, counter } of closed.has(index) ? [] : rows) {
			const label = element("div", "row", title);
			const above = ROW_PADDING + (counter ? PLOT_HEIGHT : 0);
			const folded = lanes.reduce((sum, lane) => sum + lane.folded, 0);
			label.title = title;
			if (counter) label.append(element("small", "", counterCaption(run, counter)));
			if (folded) label.append(element("small", "", `${formatCount(folded)} more lanes overlaid`));
			const height = above + stackLanes(lanes, top + above) + (lanes.length ? ROW_PADDING : 1);
			add(label, { height: Math.max(height, 26), heading: false, lanes, counter });
		}
	});
	byId("labels").replaceChildren(labels);
	return strips;
}
