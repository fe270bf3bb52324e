// Numbers as people read them, and the few DOM calls that every module needs.

/** @type {[number, string][]} */
const TIME_UNITS = [
	[1e9, "s"],
	[1e6, "ms"],
	[1e3, "µs"],
	[1, "ns"],
];
const BYTE_UNITS = ["B", "KiB", "MiB", "GiB", "TiB", "PiB"];

/** @param {number} ns */
function timeUnit(ns) {
	return TIME_UNITS.find(([size]) => Math.abs(ns) >= size) ?? TIME_UNITS[3];
}

/** @param {number} value */
function threeDigits(value) {
	return value.toFixed(value < 9.995 ? 2 : value < 99.95 ? 1 : 0);
}

/** @param {number} ns */
export function formatDuration(ns) {
	const [size, unit] = timeUnit(ns);
	return `${size > 1 ? threeDigits(ns / size) : Math.round(ns)} ${unit}`;
}

/**
 * A moment, with enough digits to tell it from one `step` later.
 * @param {number} ns
 * @param {number} step
 * @param {number} like a time whose unit to use
 */
export function formatTime(ns, step = 1, like = ns) {
	const [size, unit] = timeUnit(like);
	return `${(ns / size).toFixed(Math.max(0, Math.ceil(Math.log10(size / step) - 1e-9)))} ${unit}`;
}

/** @param {number} bytes */
export function formatBytes(bytes) {
	const power = Math.min(BYTE_UNITS.length - 1, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
	return `${power ? threeDigits(bytes / 1024 ** power) : Math.round(bytes)} ${BYTE_UNITS[power]}`;
}

/** @param {number} count */
export function formatCount(count) {
	return count.toLocaleString("en-US");
}

/** @param {number} share from 0 to 1 */
export function formatShare(share) {
	return share > 0 && share < 0.005 ? "<1%" : `${Math.round(100 * share)}%`;
}

/** @param {number} rgb */
export function cssColour(rgb) {
	return `#${rgb.toString(16).padStart(6, "0")}`;
}

/**
 * Strings become text nodes. Nothing on this page is ever parsed as markup.
 * @param {string} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
export function element(tag, className, ...children) {
	const made = document.createElement(tag);
	if (className) made.className = className;
	made.append(...children);
	return made;
}

/** @param {string} id */
export function byId(id) {
	return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} id */
export function inputById(id) {
	return /** @type {HTMLInputElement} */ (byId(id));
}
