// Mouse, touch and keyboard.
import { byId, formatBytes, formatDuration, formatShare, inputById } from "./format.js";
import { PLOT_HEIGHT } from "./layout.js";
import { countOf, nextMatch, nextStep, titleOf } from "./queries.js";

/** @typedef {import("./main.js").Viewer} Viewer */

/** A press that moves less than this is a click, and a click may miss by as much. */
const SLACK_PIXELS = 3;
const ZOOM_STEP = 1.6;

/** @param {HTMLElement} canvas @param {{from: number, to: number}} view @param {MouseEvent} event */
function timeAt(canvas, view, event) {
	return (
		view.from +
		((event.clientX - canvas.getBoundingClientRect().left) / canvas.clientWidth) * (view.to - view.from)
	);
}

/**
 * The item under the pointer, or -1, and a few words about what is there.
 * @param {Viewer} viewer
 * @param {MouseEvent} event
 */
function pointedAt(viewer, event) {
	const { run, view } = viewer;
	const canvas = byId("plot");
	const y = event.clientY - canvas.getBoundingClientRect().top + byId("labels").scrollTop;
	const time = timeAt(canvas, view, event);
	const perPixel = (view.to - view.from) / canvas.clientWidth;
	const strip = viewer.strips.find(({ top, height }) => y < top + height);
	if (strip?.counter && y < strip.top + PLOT_HEIGHT) {
		const { levels, memory, limit } = strip.counter;
		const [level] = levels.means(time, time + perPixel, 1);
		return {
			item: -1,
			text: memory ? `${formatBytes(level)} in use` : `${formatShare(level / limit)} busy`,
		};
	}
	const lane = strip?.lanes.find(({ top, height }) => y < top + height) ?? strip?.lanes.at(-1);
	if (!lane) return { item: -1, text: "" };
	let item = viewer.matchesIn(lane).itemAt(time, SLACK_PIXELS * perPixel);
	if (item < 0) item = lane.spans.itemAt(time, SLACK_PIXELS * perPixel);
	if (item < 0) return { item, text: "" };
	const length = formatDuration(run.items.stop[item] - run.items.start[item]);
	return {
		item,
		text: `${titleOf(run, item).slice(0, 300)}\n${countOf(run, item) > 1 ? "over " : ""}${length}`,
	};
}

/** @param {string} text @param {MouseEvent} event */
function showTooltip(text, event) {
	const tooltip = byId("tooltip");
	tooltip.hidden = !text;
	tooltip.textContent = text;
	tooltip.style.left = `${Math.min(event.clientX + 12, innerWidth - tooltip.offsetWidth - 4)}px`;
	tooltip.style.top = `${Math.min(event.clientY + 16, innerHeight - tooltip.offsetHeight - 4)}px`;
}

/**
 * Calls `begin` at each press. What that returns hears of the drag, and of its end or the click.
 * @param {HTMLElement} canvas
 * @param {(press: PointerEvent) => {move(event: PointerEvent): void, end(dragged: boolean): void}} begin
 */
function onDrag(canvas, begin) {
	canvas.addEventListener("pointerdown", (press) => {
		if (press.button || !press.isPrimary) return;
		const drag = begin(press);
		const listening = new AbortController();
		const { signal } = listening;
		let dragged = false;
		canvas.setPointerCapture(press.pointerId);
		canvas.addEventListener(
			"pointermove",
			(event) => {
				dragged ||=
					Math.hypot(event.clientX - press.clientX, event.clientY - press.clientY) > SLACK_PIXELS;
				if (dragged && event.isPrimary) drag.move(event);
			},
			{ signal },
		);
		for (const ending of ["pointerup", "pointercancel"])
			canvas.addEventListener(
				ending,
				() => {
					listening.abort();
					drag.end(dragged);
				},
				{ signal },
			);
	});
}

/** A drag picks a stretch of time, and a click centres on one. @param {Viewer} viewer @param {string} id @param {"view" | "whole"} axis */
function listenToAxis(viewer, id, axis) {
	const canvas = byId(id);
	onDrag(canvas, (press) => {
		const anchor = timeAt(canvas, viewer[axis], press);
		return {
			move(event) {
				const time = timeAt(canvas, viewer[axis], event);
				viewer.brush = { from: Math.min(anchor, time), to: Math.max(anchor, time) };
				viewer.redraw();
			},
			end() {
				const half = (viewer.view.to - viewer.view.from) / 2;
				const { from, to } = viewer.brush ?? { from: anchor - half, to: anchor + half };
				viewer.brush = null;
				viewer.show(from, to);
			},
		};
	});
}

/** @param {Viewer} viewer */
function listenToPlot(viewer) {
	const [canvas, labels] = [byId("plot"), byId("labels")];
	onDrag(canvas, (press) => {
		const { from, to } = viewer.view;
		const scroll = labels.scrollTop;
		return {
			move(event) {
				const shift = ((press.clientX - event.clientX) / canvas.clientWidth) * (to - from);
				labels.scrollTop = scroll + press.clientY - event.clientY;
				viewer.show(from + shift, to + shift);
			},
			end(dragged) {
				if (!dragged) viewer.select(pointedAt(viewer, press).item);
			},
		};
	});
	canvas.addEventListener("dblclick", () => viewer.fitSelection());
	canvas.addEventListener("pointerleave", (event) => showTooltip("", event));
	canvas.addEventListener("pointermove", (event) => {
		const { item, text } = event.buttons ? { item: -1, text: "" } : pointedAt(viewer, event);
		canvas.style.cursor = event.buttons ? "grabbing" : item < 0 ? "grab" : "pointer";
		showTooltip(text, event);
	});
	canvas.addEventListener(
		"wheel",
		(event) => {
			const pixels = event.deltaMode ? 30 : 1;
			event.preventDefault();
			showTooltip("", event);
			if (event.shiftKey) labels.scrollTop += (event.deltaY || event.deltaX) * pixels;
			else if (Math.abs(event.deltaX) > Math.abs(event.deltaY))
				viewer.pan((event.deltaX * pixels) / canvas.clientWidth);
			else
				viewer.zoom(
					Math.exp((event.deltaY * pixels) / (event.ctrlKey ? 100 : 300)),
					timeAt(canvas, viewer.view, event),
				);
		},
		{ passive: false },
	);
}

/** @param {Viewer} viewer */
function listenToKeys(viewer) {
	const box = inputById("search");
	/** @param {number} direction */
	const follow = (direction) => viewer.goTo(nextStep(viewer.run, viewer.selection?.item ?? -1, direction));
	/** @type {Record<string, () => void>} */
	const keys = {
		w: () => viewer.zoom(1 / ZOOM_STEP),
		s: () => viewer.zoom(ZOOM_STEP),
		a: () => viewer.pan(-0.2),
		d: () => viewer.pan(0.2),
		f: () => viewer.fitSelection(),
		0: () => viewer.show(viewer.whole.from, viewer.whole.to),
		"/": () => box.select(),
		arrowleft: () => follow(-1),
		arrowright: () => follow(1),
		escape() {
			box.blur();
			viewer.find("");
			viewer.select(-1);
		},
	};
	addEventListener("keydown", (event) => {
		const action = keys[event.key.toLowerCase()];
		if (
			!action ||
			event.ctrlKey ||
			event.metaKey ||
			event.altKey ||
			(event.target === box && action !== keys.escape)
		)
			return;
		event.preventDefault();
		action();
	});
	box.addEventListener("input", () => viewer.find(box.value));
	box.addEventListener("keydown", (event) => {
		if (event.key === "Enter" && viewer.found)
			viewer.goTo(
				nextMatch(viewer.run, viewer.found, viewer.selection?.item ?? -1, event.shiftKey ? -1 : 1),
			);
	});
	byId("zoom-in").addEventListener("click", keys.w);
	byId("zoom-out").addEventListener("click", keys.s);
	byId("zoom-all").addEventListener("click", keys[0]);
}

/** @param {Viewer} viewer */
export function listen(viewer) {
	const redraw = () => viewer.redraw();
	listenToPlot(viewer);
	listenToAxis(viewer, "overview", "whole");
	listenToAxis(viewer, "ruler", "view");
	listenToKeys(viewer);
	byId("labels").addEventListener("scroll", redraw);
	byId("labels").addEventListener("click", ({ target }) => {
		if (target instanceof HTMLElement && target.dataset.group)
			viewer.toggleGroup(Number(target.dataset.group));
	});
	byId("show-path").addEventListener("change", redraw);
	matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redraw);
	addEventListener("resize", redraw);
}
