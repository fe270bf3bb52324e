// Opens a timeline in real Chromium, and works it as a user would.
import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";

const cache = process.env.PROFTRACE_CACHE ?? "/var/cache/proftrace";
const { chromium } = createRequire(`${cache}/web-tools-1/`)("playwright-core");

class Timeline {
	constructor(page) {
		this.page = page;
	}

	/** Waits until the page has drawn what it was last asked to. */
	settle() {
		return this.page.evaluate(
			() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))),
		);
	}

	async text(selector) {
		await this.settle();
		return this.page.locator(selector).innerText();
	}

	/** The selected item's facts, by their labels. */
	async facts() {
		const [labels, values] = await Promise.all(
			["dt", "dd"].map((tag) => this.page.locator(tag).allInnerTexts()),
		);
		return Object.fromEntries(labels.map((label, i) => [label, values[i]]));
	}

	section(heading) {
		return this.page.locator("section").filter({ has: this.page.getByText(heading, { exact: true }) });
	}

	listed(heading) {
		return this.section(heading).locator(".name").allTextContents();
	}

	/** A point `share` of the way across the plot, `down` pixels into the row with that label. */
	async point(row, share, down = 12) {
		const plot = await this.page.locator("#plot").boundingBox();
		const label = await this.page.locator(`.row[title="${row}"]`).first().boundingBox();
		return [plot.x + share * plot.width, label.y + down];
	}

	async click(...where) {
		await this.page.mouse.click(...(await this.point(...where)));
		return this.text("aside h2");
	}

	/** What the plot has drawn there, as [red, green, blue, alpha]. */
	async pixel(...where) {
		await this.settle();
		return this.page.locator("#plot").evaluate(
			(canvas, [x, y]) => {
				const { left, top } = canvas.getBoundingClientRect();
				return [...canvas.getContext("2d").getImageData(x - left, y - top, 1, 1).data];
			},
			await this.point(...where),
		);
	}

	async drag(from, to) {
		await this.page.mouse.move(...from);
		await this.page.mouse.down();
		await this.page.mouse.move(...to, { steps: 3 });
		await this.page.mouse.up();
	}

	async search(text) {
		await this.page.locator("#search").fill(text);
		return this.text("#matches");
	}
}

/** Runs `use` on the page, and fails if that logs an error or asks for anything but its own file. */
export async function withTimeline(file, use, options = {}) {
	const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium" });
	const url = pathToFileURL(resolve(file)).href;
	const problems = [];
	try {
		const page = await browser.newPage({
			viewport: { width: 1400, height: 800 },
			offline: true,
			...options,
		});
		page.setDefaultTimeout(120_000);
		page.on("pageerror", (error) => problems.push(error.stack));
		page.on("console", (message) => message.type() === "error" && problems.push(message.text()));
		page.on("request", (request) => request.url() !== url && problems.push(`asked for ${request.url()}`));
		await page.goto(url);
		await Promise.race([
			page.locator("#status", { hasNotText: "Loading" }).waitFor(),
			page.waitForEvent("pageerror", { timeout: 0 }),
		]);
		assert.deepEqual(problems, []);
		await use(new Timeline(page), page);
		assert.deepEqual(problems, []);
	} finally {
		await browser.close();
	}
}
