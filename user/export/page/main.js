// What the page shows at the moment, and the ways to change that.
import { byId, element, formatCount, formatDuration, formatShare, formatTime, inputById } from "./format.js";
import { listen } from "./input.js";
import { arrange, distantGroups } from "./layout.js";
import { loadRun, NOT_MEASURED } from "./load.js";
import { paint } from "./paint.js";
import { itemPanel, runPanel } from "./panel.js";
import { relations, search } from "./queries.js";

/** @typedef {import("./load.js").Lane} Lane */
/** @typedef {import("./series.js").Spans} Spans */

const NARROWEST_NS = 20;

/**
 * Remembers a function's result for each argument.
 * @template K, V
 * @param {(key: K) => V} compute
 */
function remembered(compute) {
	/** @type {Map<K, V>} */
	const results = new Map();
	return (/** @type {K} */ key) => {
		if (!results.has(key)) results.set(key, compute(key));
		return /** @type {V} */ (results.get(key));
	};
}

export class Viewer {
	/** @param {import("./load.js").Run} run */
	constructor(run) {
		this.run = run;
		this.whole = { from: 0, to: Math.max(NARROWEST_NS, run.length) };
		this.view = this.whole;
		/** @type {{from: number, to: number} | null} a stretch that is being dragged out */
		this.brush = null;
		this.closed = distantGroups(run);
		this.strips = arrange(run, this.closed);
		/** @type {{item: number, related: ReturnType<typeof relations>, pieces: {lane: Lane, spans: Spans}[]} | null} */
		this.selection = null;
		/** @type {Uint8Array | null} for each item, whether the search found it */
		this.found = null;
		this.matchesIn = (/** @type {Lane} */ lane) => lane.spans;
		this.doubtsIn = remembered((/** @type {Lane} */ lane) =>
			lane.spans.filter((item) => !!(run.items.marks[item] & NOT_MEASURED)),
		);
		this.utilisation = remembered((/** @type {number} */ parts) =>
			this.meanUtilisation(this.whole, parts),
		);
		this.overview = runPanel(this);
		this.frame = 0;
	}

	get showPath() {
		return inputById("show-path").checked;
	}

	/**
	 * The share of all processors that is busy, in equal parts of a stretch of time.
	 * @param {{from: number, to: number}} stretch
	 * @param {number} parts
	 */
	meanUtilisation({ from, to }, parts) {
		const counters = this.run.counters.filter((counter) => !counter.memory);
		const processors = counters.reduce((sum, counter) => sum + counter.limit, 0);
		const shares = new Float64Array(parts);
		for (const { levels, limit } of counters)
			levels
				.means(from, to, parts)
				.forEach((busy, i) => (shares[i] += Math.min(busy, limit) / processors));
		return shares;
	}

	redraw() {
		this.frame ||= requestAnimationFrame(() => {
			this.frame = 0;
			this.draw();
		});
	}

	draw() {
		const { run, view } = this;
		const merged = paint(this);
		const width = view.to - view.from;
		const status = byId("status");
		byId("range").textContent =
			`${formatDuration(width)} from ${formatTime(run.origin + view.from, Math.max(1, width / 100), run.origin + view.to)}`;
		status.classList.toggle("summarised", merged || run.summary > 0);
		if (merged)
			status.textContent =
				"Summarised: several items share a pixel, and fainter means less busy. Zoom in to see each.";
		else if (run.summary)
			status.textContent = `Summarised: neighbouring items under ${formatDuration(run.summary)} are merged in this file.`;
		else status.textContent = "Every item in view is drawn.";
	}

	/** @param {number} from @param {number} to */
	show(from, to) {
		const width = Math.min(this.whole.to, Math.max(NARROWEST_NS, to - from));
		const start = Math.max(0, Math.min(this.whole.to - width, (from + to - width) / 2));
		this.view = { from: start, to: start + width };
		this.redraw();
	}

	/** @param {number} factor below 1 to zoom in */
	zoom(factor, around = (this.view.from + this.view.to) / 2) {
		const { from, to } = this.view;
		const held = Math.max(factor, NARROWEST_NS / (to - from));
		this.show(around + (from - around) * held, around + (to - around) * held);
	}

	/** @param {number} widths */
	pan(widths) {
		const { from, to } = this.view;
		this.show(from + widths * (to - from), to + widths * (to - from));
	}

	/** @param {number} group */
	toggleGroup(group) {
		if (!this.closed.delete(group)) this.closed.add(group);
		this.strips = arrange(this.run, this.closed);
		this.redraw();
	}

	/** @param {number} item or -1 for none */
	select(item) {
		const { run } = this;
		this.selection = null;
		if (item >= 0) {
			const related = relations(run, item);
			const owner = item < run.stepCount ? run.items.owner[item] : -1;
			const waits = new Set(related.waits);
			/** @param {number} other */
			const outlined = (other) =>
				other === item || other === owner || (waits.size > 0 && waits.has(other));
			const pieces = run.lanes
				.filter(({ row }) => row === run.items.row[item] || row === run.items.row[owner])
				.map((lane) => ({ lane, spans: lane.spans.filter(outlined) }));
			this.selection = { item, related, pieces };
		}
		byId("panel").replaceChildren(...(this.selection ? itemPanel(this, this.selection) : this.overview));
		this.redraw();
	}

	fitSelection() {
		if (!this.selection) return;
		const [start, stop] = [
			this.run.items.start[this.selection.item],
			this.run.items.stop[this.selection.item],
		];
		this.show(start - (stop - start) / 4, stop + (stop - start) / 4);
	}

	/** Selects an item and brings it into view, zooming only if it would be too thin to see. @param {number} item */
	goTo(item) {
		if (item < 0) return;
		const { items, lanes, laneOf, rows } = this.run;
		const [start, stop] = [items.start[item], items.stop[item]];
		const { from, to } = this.view;
		const thin = stop > start && (stop - start) * 200 < to - from;
		const half = thin ? (stop - start) * 10 : (to - from) / 2;
		if (thin || stop <= from || start >= to)
			this.show((start + stop) / 2 - half, (start + stop) / 2 + half);
		const { group } = rows[items.row[item]];
		if (this.closed.has(group)) this.toggleGroup(group);
		const labels = byId("labels");
		const { top, height } = lanes[laneOf[item]];
		if (top < labels.scrollTop || top + height > labels.scrollTop + labels.clientHeight)
			labels.scrollTop = top - labels.clientHeight / 2;
		this.select(item);
	}

	/** @param {string} text */
	find(text) {
		const result = text.trim() ? search(this.run, text) : null;
		inputById("search").value = text;
		byId("matches").textContent = result
			? `${formatCount(result.count)} ${result.count === 1 ? "match" : "matches"}`
			: "";
		this.found = result && result.found;
		this.matchesIn = remembered((/** @type {Lane} */ lane) =>
			result ? lane.spans.filter((item) => result.found[item] === 1) : lane.spans,
		);
		if (result) byId("search").focus();
		this.redraw();
	}
}

async function boot() {
	const data = byId("data");
	const run = await loadRun(data.textContent ?? "");
	const viewer = new Viewer(run);
	const title =
		run.logs[0].file + (run.logs.length > 1 ? ` and ${formatCount(run.logs.length - 1)} more` : "");
	data.remove();
	document.title = `${title} · proftrace`;
	byId("title").textContent = title;
	byId("title").title = run.logs[0].writer;
	byId("overview-label").append(
		"All processors",
		element("small", "", `${formatShare(viewer.meanUtilisation(run.work, 1)[0])} busy`),
	);
	listen(viewer);
	viewer.show(run.work.from, run.work.to);
	viewer.select(-1);
}

boot().catch((error) => {
	byId("status").textContent =
		`This timeline cannot be shown (${error}). The file may be cut off, or the browser too old.`;
	throw error;
});
