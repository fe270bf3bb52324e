// The side panel: the run at a glance, or the selected item.
import {
	cssColour,
	element,
	formatBytes,
	formatCount,
	formatDuration,
	formatShare,
	formatTime,
} from "./format.js";
import { LINK, MARK, NOT_MEASURED } from "./load.js";
import { colourOf, countOf, idOf, placeOf, titleOf, totals } from "./queries.js";

/** @typedef {import("./load.js").Run} Run */
/** @typedef {import("./main.js").Viewer} Viewer */
/** @typedef {[string, string | false | 0][]} Facts those without a value are left out */

const MAX_ENTRIES = 20;
const MAX_PATH_ENTRIES = 8;

/** @type {[number, string][]} */
const CAVEATS = [
	[MARK.clippedStart, "Clipped: it began before what is shown."],
	[MARK.clippedStop, "Cut short: it ended after what is shown, or its end was not seen."],
	[MARK.invented, "Not measured: its times were moved or made up to mend the trace."],
	[
		MARK.summary,
		"This stands for several short items. To see each, view this stretch with --from and --to.",
	],
];

/** @param {Run} run @param {number} item */
function swatch(run, item) {
	const made = element("span", "swatch");
	made.style.background = cssColour(colourOf(run, item));
	return made;
}

/** @param {Run} run @param {number} item @param {string} name @param {string} note @param {() => void} action */
function entry(run, item, name, note, action) {
	const button = element(
		"button",
		"entry",
		swatch(run, item),
		element("span", "name", name),
		element("small", "", note),
	);
	button.title = name;
	button.addEventListener("click", action);
	return button;
}

/**
 * @template T
 * @param {string} heading
 * @param {T[]} things
 * @param {(thing: T) => HTMLElement} render
 */
function section(heading, things, render, limit = MAX_ENTRIES) {
	if (!things.length) return "";
	const more =
		things.length > limit ? element("small", "", `and ${formatCount(things.length - limit)} more`) : "";
	return element("section", "", element("h3", "", heading), ...things.slice(0, limit).map(render), more);
}

/** @param {Facts} facts */
function factList(facts) {
	return element(
		"dl",
		"",
		...facts.flatMap(([name, value]) =>
			value ? [element("dt", "", name), element("dd", "", value)] : [],
		),
	);
}

/** @param {Run} run */
function runWarnings(run) {
	const lost = run.logs.reduce((sum, log) => sum + log.lost, 0);
	const doubtful = run.items.marks.reduce((sum, marks) => sum + (marks & NOT_MEASURED ? 1 : 0), 0);
	return [
		lost && `${formatCount(lost)} events were lost. Red hatching shows when.`,
		doubtful &&
			`Items that are clipped or not measured: ${formatCount(doubtful)}. They are hatched; search for “clipped”.`,
		run.summary &&
			`Summarised: to fit this page, neighbouring items under ${formatDuration(run.summary)} were merged, ` +
				"so the figures by name are approximate. Use --from and --to for detail.",
		...run.notes.slice(0, MAX_ENTRIES),
	].flatMap((text) => (text ? [element("p", "warning", text)] : []));
}

/** @param {Viewer} viewer */
export function runPanel(viewer) {
	const { run } = viewer;
	const steps = totals(run, 0, run.stepCount);
	const kinds = totals(run, run.stepCount, run.items.start.length).filter(
		({ item }) => run.items.type[item] !== run.type.implicit,
	);
	const pathLength = steps.reduce((sum, step) => sum + step.time, 0);
	const tasks = kinds.reduce(
		(sum, kind) => sum + (run.items.type[kind.item] === run.type.task ? kind.count : 0),
		0,
	);
	const fired = run.logs.reduce((sum, log) => sum + log.fired, 0);
	const skew = run.logs.reduce((most, log) => Math.max(most, Math.abs(log.correction)), 0);
	/** @param {number} item @param {string} note */
	const finder = (item, note) => {
		const name = run.names[run.items.name[item]];
		return entry(run, item, name + run.types[run.items.type[item]].suffix, note, () =>
			viewer.find(`"${name}"`),
		);
	};
	return [
		element("h2", "", run.windowed ? "This window" : "This run"),
		factList([
			["Traced", formatDuration(run.length)],
			["Tasks", formatCount(tasks)],
			["Events", !run.windowed && fired && formatCount(fired)],
			run.logs.length > 1 ? ["Logs", formatCount(run.logs.length)] : ["Host", run.logs[0].host],
			["Clocks", skew && `corrected by up to ${formatDuration(skew)}`],
		]),
		...runWarnings(run),
		section(
			`Critical path: ${formatDuration(pathLength)}`,
			steps,
			({ item, time }) => finder(item, `${formatDuration(time)} · ${formatShare(time / pathLength)}`),
			MAX_PATH_ENTRIES,
		),
		section("Time by name", kinds, ({ item, count, time }) =>
			finder(item, `${formatCount(count)} in ${formatDuration(Math.max(0, time))}`),
		),
	];
}

/**
 * @param {Run} run
 * @param {number} item
 * @param {number[]} waits
 * @returns {Facts}
 */
function itemFacts(run, item, waits) {
	const { start, stop, create, ready, amount, type, marks } = run.items;
	const length = stop[item] - start[item];
	const waiting = waits.reduce((sum, wait) => sum + stop[wait] - start[wait], 0);
	const summary = marks[item] & MARK.summary;
	const bytes = summary ? 0 : amount[item];
	const exact = !(marks[item] & NOT_MEASURED);
	/** @param {number} time */
	const moment = (time) => formatTime(run.origin + time, 1, run.origin + stop[item]);
	return [
		["Type", run.types[type[item]].name.replace("_", " ")],
		["Where", placeOf(run, item)],
		["Items", summary && `${formatCount(countOf(run, item))}, for ${formatDuration(amount[item])}`],
		["Duration", formatDuration(length)],
		["Running", !summary && waiting && formatDuration(length - waiting)],
		["Waiting", !summary && waiting && formatDuration(waiting)],
		["Queued", exact && ready[item] < start[item] && formatDuration(start[item] - ready[item])],
		["Size", bytes && formatBytes(bytes)],
		[
			"Bandwidth",
			type[item] !== run.type.instance &&
				exact &&
				bytes &&
				length &&
				`${formatBytes((bytes * 1e9) / length)}/s`,
		],
		["Created", create[item] < start[item] && moment(create[item])],
		["Ready", (create[item] < start[item] || ready[item] > start[item]) && moment(ready[item])],
		["Start", moment(start[item])],
		["Stop", moment(stop[item])],
		["Id", idOf(run, item)],
	];
}

/** @param {Viewer} viewer @param {NonNullable<Viewer["selection"]>} selection */
export function itemPanel(viewer, { item, related }) {
	const { run } = viewer;
	const { items, links } = run;
	/** @param {number} other */
	const jump = (other, note = placeOf(run, other)) =>
		entry(run, other, titleOf(run, other), note, () => viewer.goTo(other));
	/** @param {number} link */
	const source = (link) =>
		jump(
			links.from[link],
			(links.type[link] === LINK.decided ? "last · " : "") + placeOf(run, links.from[link]),
		);
	/** @param {number} link */
	const target = (link) => jump(links.to[link]);
	const close = element("button", "close", "×");
	close.title = "Back to the run (Esc)";
	close.addEventListener("click", () => viewer.select(-1));
	return [
		close,
		element("h2", "", swatch(run, item), titleOf(run, item)),
		items.marks[item] & MARK.critical ? element("p", "critical", "On the critical path") : "",
		...CAVEATS.flatMap(([mark, text]) =>
			items.marks[item] & mark ? [element("p", "warning", text)] : [],
		),
		factList(itemFacts(run, item, related.waits)),
		items.detail[item] < 0 ? "" : element("pre", "", run.names[items.detail[item]]),
		section("Part of", items.owner[item] < 0 ? [] : [items.owner[item]], (owner) => jump(owner)),
		section("Created by", related.creator, source),
		section("Depends on", related.inputs, source),
		items.marks[item] & MARK.moreInputs
			? element("p", "", element("small", "", "It also depends on items that are not listed."))
			: "",
		section("Needed by", related.outputs, target),
		section("Waits", related.waits, (wait) =>
			jump(wait, formatDuration(items.stop[wait] - items.start[wait])),
		),
		section("Created", related.created, target),
	];
}
