// Usage: frames.mjs PAGE
// For `make bench`: prints the milliseconds that a page took to open, and those that its script took
// for the median frame of a zoom in and out.
import { withTimeline } from "./browser.mjs";

await withTimeline(process.argv[2], async (timeline, page) => {
	const opening = await page.evaluate(() => performance.now());
	const times = await page.evaluate(async () => {
		const nextFrame = requestAnimationFrame;
		const taken = [];
		for (const key of "w".repeat(20) + "s".repeat(20))
			await new Promise((drawn) => {
				window.requestAnimationFrame = (draw) =>
					nextFrame(() => {
						const before = performance.now();
						draw();
						drawn(taken.push(performance.now() - before));
					});
				dispatchEvent(new KeyboardEvent("keydown", { key }));
			});
		return taken.sort((a, b) => a - b);
	});
	console.log(opening.toFixed(0), times[times.length / 2].toFixed(1));
});
