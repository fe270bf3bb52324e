// Drawing on a canvas whose x axis is time. Distances are in device pixels.
import { byId, formatTime } from "./format.js";

/** A canvas, cleared and at its real size, for one frame. */
export class Surface {
	/** @param {string} id @param {{from: number, to: number}} view */
	constructor(id, view) {
		const canvas = /** @type {HTMLCanvasElement} */ (byId(id));
		const style = getComputedStyle(canvas);
		this.unit = devicePixelRatio;
		this.width = canvas.width = Math.max(1, Math.round(canvas.clientWidth * this.unit));
		this.height = canvas.height = Math.max(1, Math.round(canvas.clientHeight * this.unit));
		this.view = view;
		this.context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
		this.context.font = `${11 * this.unit}px ${style.fontFamily}`;
		this.context.textBaseline = "middle";
		this.context.imageSmoothingEnabled = false;
		this.theme = Object.fromEntries(
			["paper", "shade", "line", "ink", "faint", "accent", "plot", "memory", "critical"].map((name) => [
				name,
				style.getPropertyValue(`--${name}`),
			]),
		);
	}

	/** Far-off times are held in, since canvases lose precision there. @param {number} time */
	x(time) {
		const x = ((time - this.view.from) / (this.view.to - this.view.from)) * this.width;
		return Math.max(-1e5, Math.min(1e5, x));
	}

	/** @param {string | CanvasPattern} fill @param {number} x @param {number} y @param {number} width @param {number} height */
	box(fill, x, y, width, height) {
		this.context.fillStyle = fill;
		this.context.fillRect(x, y, width, height);
	}

	/** @param {string} colour */
	hatch(colour) {
		const size = Math.round(7 * this.unit);
		const tile = new OffscreenCanvas(size, size);
		const context = /** @type {OffscreenCanvasRenderingContext2D} */ (tile.getContext("2d"));
		context.fillStyle = colour;
		for (let i = 0; i < size; i++) context.fillRect(i, size - 1 - i, this.unit, 1);
		return /** @type {CanvasPattern} */ (this.context.createPattern(tile, "repeat"));
	}

	/** @param {Float64Array} values one for each pixel @param {number} limit @param {string} fill @param {number} top @param {number} height */
	area(values, limit, fill, top, height) {
		this.context.fillStyle = fill;
		for (let x = 0, end = 1; x < values.length; x = end++) {
			const tall = Math.ceil(Math.min(1, values[x] / limit) * height - 1e-6);
			while (values[end] === values[x]) end++;
			if (tall > 0) this.context.fillRect(x, top + height - tall, end - x, tall);
		}
	}

	/** Round times on the log's clock, at least 110 pixels apart. @param {number} origin */
	ticks(origin) {
		const { from, to } = this.view;
		const rough = Math.max(1, ((to - from) * 110 * this.unit) / this.width);
		const power = 10 ** Math.floor(Math.log10(rough));
		const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
		const first = Math.ceil((origin + from) / step);
		const count = Math.floor((origin + to) / step) - first + 1;
		return Array.from({ length: Math.max(0, count) }, (_, i) => ({
			x: Math.round(this.x((first + i) * step - origin)),
			text: formatTime((first + i) * step, step, origin + to),
		}));
	}
}
