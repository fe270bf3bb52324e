// Draws the three canvases. Inside this file, distances are in device pixels.
import { byId, formatBytes } from "./format.js";
import { covered, rasterise } from "./lanes.js";
import { PLOT_HEIGHT, WAIT_BAND } from "./layout.js";
import { LINK, MARK, NOT_MEASURED } from "./load.js";
import { colourOf, lossLanes, titleOf } from "./queries.js";
import { firstAbove } from "./series.js";
import { Surface } from "./surface.js";

/** @typedef {import("./load.js").Lane} Lane */
/** @typedef {import("./main.js").Viewer} Viewer */
/** @typedef {import("./series.js").Spans} Spans */

const BAR_INK = "#141b24";
const MAX_ARROWS = 40;
const MAX_JOINED_STEPS = 400;
/** One line of pixels for each lane that is drawn, to be stretched to its height. */
const LINE_COUNT = 256;

/** One frame of the main canvas. */
class Plot extends Surface {
	/** @param {Viewer} viewer */
	constructor(viewer) {
		super("plot", viewer.view);
		this.viewer = viewer;
		this.run = viewer.run;
		this.scroll = byId("labels").scrollTop;
		this.lines = new ImageData(this.width, LINE_COUNT);
		this.pixels = new Uint32Array(this.lines.data.buffer);
		/** @type {((source: OffscreenCanvas, line: number) => void)[]} */
		this.pending = [];
		this.caveat = this.hatch(BAR_INK);
		this.merged = false;
	}

	/** @param {number} top in the list of labels */
	y(top) {
		return Math.round((top - this.scroll) * this.unit);
	}

	/** The middle of an item's lane, or NaN while that is hidden. @param {number} item */
	middle(item) {
		const lane = this.run.lanes[this.run.laneOf[item]];
		return lane.top < 0 ? NaN : this.y(lane.top + lane.height / 2);
	}

	/** Lines go to the canvas in batches, which is many times faster than one by one. */
	flush() {
		const source = new OffscreenCanvas(this.width, LINE_COUNT);
		source.getContext("2d")?.putImageData(this.lines, 0, 0);
		this.pending.forEach((draw, line) => draw(source, line));
		this.pending = [];
	}

	/**
	 * @param {Spans} spans
	 * @param {(item: number) => number} colour
	 * @param {{top: number, height: number, opacity: number, labelled: boolean}} place
	 */
	spans(spans, colour, { top, height, opacity, labelled }) {
		if (!spans.item.length) return;
		if (this.pending.length === LINE_COUNT) this.flush();
		const at = this.pending.length * this.width;
		const { bars, merged } = rasterise(
			this.pixels.subarray(at, at + this.width),
			spans,
			this.view,
			colour,
		);
		this.merged ||= merged && labelled;
		this.pending.push((source, line) => {
			this.context.globalAlpha = opacity;
			this.context.drawImage(source, 0, line, this.width, 1, 0, top, this.width, height);
			if (labelled) for (const bar of bars) this.decorate(bar, top, height);
			this.context.globalAlpha = 1;
		});
	}

	/** @param {import("./lanes.js").Bar} bar @param {number} top @param {number} height */
	decorate({ item, left, right }, top, height) {
		const { context, run, unit } = this;
		if (run.items.marks[item] & NOT_MEASURED) {
			const opacity = context.globalAlpha;
			context.globalAlpha *= 0.3;
			this.box(this.caveat, left, top, right - left, height);
			context.globalAlpha = opacity;
		}
		const room = right - left - 7 * unit;
		if (room < 24 * unit || height < 12 * unit) return;
		const sized = run.items.amount[item] && !(run.items.marks[item] & MARK.summary);
		let text =
			titleOf(run, item).slice(0, 200) + (sized ? ` · ${formatBytes(run.items.amount[item])}` : "");
		// The end of a qualified name says the most.
		if (context.measureText(text).width > room) text = text.replace(/^(\w+::)+/, "");
		const width = context.measureText(text).width;
		if (width > room)
			text = `${text.slice(0, Math.max(1, Math.floor((text.length * room) / width) - 2))}…`;
		context.fillStyle = BAR_INK;
		context.fillText(text, left + 4 * unit, top + height / 2, room);
	}

	/** @param {Lane} lane */
	lane(lane) {
		const { run, viewer, unit } = this;
		/** @param {number} item */
		const colour = (item) => colourOf(run, item);
		const top = this.y(lane.top);
		const height = Math.round((lane.height - 1) * unit);
		const place = { top, height, opacity: lane.band === WAIT_BAND ? 0.5 : 1, labelled: true };
		const matches = viewer.matchesIn(lane);
		if (matches !== lane.spans)
			this.spans(lane.spans, colour, { ...place, opacity: 0.22 * place.opacity });
		this.spans(matches, colour, place);
		const strip = Math.min(height, Math.round(3 * unit));
		this.spans(viewer.doubtsIn(lane), () => 0x141b24, {
			top,
			height: Math.ceil(strip / 2),
			opacity: 0.7,
			labelled: false,
		});
		const critical = parseInt(this.theme.critical.slice(1), 16);
		if (lane.critical && viewer.showPath)
			this.spans(lane.critical, () => critical, {
				top: top + height - strip,
				height: strip,
				opacity: 1,
				labelled: false,
			});
	}

	strips() {
		const { theme, unit, view, width } = this;
		for (const { x } of this.ticks(this.run.origin)) this.box(theme.shade, x, 0, unit, this.height);
		for (const strip of this.viewer.strips) {
			const [top, bottom] = [this.y(strip.top), this.y(strip.top + strip.height)];
			if (bottom < 0 || top > this.height) continue;
			if (strip.heading) this.box(theme.shade, 0, top, width, bottom - top);
			this.box(theme.line, 0, bottom - unit, width, unit);
			if (strip.counter) {
				const { levels, limit, memory } = strip.counter;
				this.area(
					levels.means(view.from, view.to, width),
					memory ? levels.peak : limit,
					memory ? theme.memory : theme.plot,
					top + 4 * unit,
					Math.min(PLOT_HEIGHT - (memory ? 2 : 0), strip.height - 5) * unit,
				);
			}
			for (const lane of strip.lanes) this.lane(lane);
		}
		this.flush();
	}

	losses() {
		const hatch = this.hatch(this.theme.critical);
		this.context.globalAlpha = 0.45;
		for (const lane of lossLanes(this.run))
			for (const [x, width] of covered(lane.spans, this.view, this.width))
				this.box(hatch, x, 0, width, this.height);
		this.context.globalAlpha = 1;
	}

	/** Joins the pieces of the critical path, once there are few enough to follow. */
	path() {
		const { context, run, view } = this;
		const { start, stop, owner, type } = run.items;
		const starts = start.subarray(0, run.stepCount);
		const first = Math.max(0, firstAbove(starts, view.from) - 3);
		const end = Math.min(run.stepCount, firstAbove(starts, view.to) + 3);
		if (end - first > MAX_JOINED_STEPS) return;
		/** @param {number} step */
		const level = (step) => {
			const lane = run.lanes[run.laneOf[owner[step]]];
			return lane.top < 0 ? NaN : this.y(lane.top + lane.height - 2.5);
		};
		context.beginPath();
		for (let step = first, last = -1; step < end; step++) {
			if (type[step] !== run.type.critical || owner[step] < 0) continue;
			if (last >= 0 && !isNaN(level(last) + level(step))) {
				context.moveTo(this.x(stop[last]), level(last));
				context.lineTo(this.x(start[step]), level(step));
			}
			last = step;
		}
		context.strokeStyle = this.theme.critical;
		context.lineWidth = this.unit;
		context.globalAlpha = 0.6;
		context.stroke();
		context.globalAlpha = 1;
	}

	/** @param {number} link */
	arrow(link) {
		const { context, unit } = this;
		const { items, links, type } = this.run;
		const [from, to] = [links.from[link], links.to[link]];
		const creation = links.type[link] === LINK.created;
		const arrival = items.type[to] === type.wait ? items.stop[to] : items.start[to];
		const [x0, y0] = [
			this.x(Math.min(items.stop[from], creation ? items.create[to] : arrival)),
			this.middle(from),
		];
		const [x1, y1] = [this.x(arrival), this.middle(to)];
		if (isNaN(y0 + y1) || (creation && x0 < 0)) return;
		const bend = Math.min(60 * unit, Math.max(16 * unit, (x1 - x0) / 2));
		context.strokeStyle = context.fillStyle = creation ? this.theme.faint : this.theme.ink;
		context.lineWidth = (links.type[link] === LINK.decided ? 1.6 : 0.9) * unit;
		context.setLineDash(creation ? [3 * unit, 3 * unit] : []);
		context.beginPath();
		context.moveTo(x0, y0);
		// Within one lane, a straight line would strike through the names in between.
		const lift = y0 === y1 && x1 - x0 > 32 * unit ? 20 * unit : 0;
		context.bezierCurveTo(
			x0 + (lift || bend),
			y0 - lift,
			x1 - (lift || bend),
			y1 - lift,
			x1 - 2 * unit,
			y1,
		);
		context.stroke();
		context.setLineDash([]);
		context.beginPath();
		context.arc(x0, y0, 2 * unit, 0, 2 * Math.PI);
		context.moveTo(x1 + unit, y1);
		context.lineTo(x1 - 6 * unit, y1 - 3.5 * unit);
		context.lineTo(x1 - 6 * unit, y1 + 3.5 * unit);
		context.fill();
	}

	selection() {
		const { selection } = this.viewer;
		const { context, unit } = this;
		if (!selection) return;
		context.strokeStyle = this.theme.ink;
		context.lineWidth = 2 * unit;
		for (const { lane, spans } of selection.pieces) {
			if (lane.top < 0) continue;
			for (const [x, width] of covered(spans, this.view, this.width))
				context.strokeRect(x, this.y(lane.top), width, (lane.height - 1) * unit);
		}
		const { creator, inputs, outputs } = selection.related;
		for (const links of [creator, inputs, outputs])
			links.slice(0, MAX_ARROWS).forEach((link) => this.arrow(link));
	}
}

/** @param {Surface} surface @param {{from: number, to: number} | null} stretch */
function paintBrush(surface, stretch) {
	if (!stretch) return;
	const [left, right] = [surface.x(stretch.from), surface.x(stretch.to)];
	surface.context.globalAlpha = 0.16;
	surface.box(surface.theme.accent, left, 0, right - left, surface.height);
	surface.context.globalAlpha = 1;
	for (const x of [left, right - surface.unit])
		surface.box(surface.theme.accent, x, 0, surface.unit, surface.height);
}

/** @param {Viewer} viewer */
function paintOverview(viewer) {
	const surface = new Surface("overview", viewer.whole);
	const { theme, unit, width, height } = surface;
	surface.area(viewer.utilisation(width), 1, theme.plot, 5 * unit, height - 6 * unit);
	for (const { spans } of lossLanes(viewer.run))
		for (const [x, length] of covered(spans, viewer.whole, width))
			surface.box(theme.critical, x, 0, length, 4 * unit);
	surface.box(theme.line, 0, height - unit, width, unit);
	const zoomed = viewer.view.to - viewer.view.from < viewer.whole.to - viewer.whole.from;
	paintBrush(surface, viewer.brush ?? (zoomed ? viewer.view : null));
}

/** @param {Viewer} viewer */
function paintRuler(viewer) {
	const surface = new Surface("ruler", viewer.view);
	const { context, theme, unit, width, height } = surface;
	for (const { x, text } of surface.ticks(viewer.run.origin)) {
		surface.box(theme.line, x, 0, unit, height);
		context.fillStyle = theme.faint;
		context.fillText(text, x + 5 * unit, height / 2);
	}
	surface.box(theme.line, 0, height - unit, width, unit);
}

/**
 * Returns whether some pixels stand for more than one item.
 * @param {Viewer} viewer
 */
export function paint(viewer) {
	const plot = new Plot(viewer);
	plot.strips();
	plot.losses();
	if (viewer.showPath) plot.path();
	plot.selection();
	paintBrush(plot, viewer.brush);
	paintOverview(viewer);
	paintRuler(viewer);
	return plot.merged;
}
