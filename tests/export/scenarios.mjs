// Usage: scenarios.mjs SCENARIO PAGE
// What a user does with the pages of sample_log.c's logs. The small one lasts 1 ms, so that a share
// of the plot's width is also a time.
import assert from "node:assert/strict";
import { withTimeline } from "./browser.mjs";

const MARKUP = "</script><img src=x onerror=\"document.title='run'\">";
const CRITICAL_RED = [0xd9, 0x2d, 0x3a, 255];
const BAR_BOTTOM = 23;

async function details(timeline, page) {
	assert.equal((await timeline.facts()).Tasks, "9");
	assert.equal(await timeline.click("CPU 2", 0.58), "first");
	assert.deepEqual(await timeline.facts(), {
		Type: "task",
		Where: "CPU 2",
		Duration: "200 µs",
		Running: "100 µs",
		Waiting: "100 µs",
		Created: "20.000 µs",
		Ready: "400.000 µs",
		Start: "400.000 µs",
		Stop: "600.000 µs",
		Id: "0x8000000000000004",
	});
	assert.deepEqual(await timeline.listed("Created by"), ["main"]);
	assert.deepEqual(await timeline.listed("Depends on"), ["right", "left", "make_valid"]);
	assert.deepEqual(await timeline.listed("Needed by"), ["second (waiting)", "copy"]);
	await timeline.section("Depends on").getByText("left").click();
	assert.equal((await timeline.facts()).Stop, "300.007 µs");
	assert.equal(await timeline.click("CPU 2", 0.5), "second");
	assert.equal(await timeline.click("CPU 1", 0.35, 33), "phase");
	assert.equal(await timeline.click("CPU 1", 0.7, 45), "main (waiting)");
	assert.equal(await timeline.click("CPU 3", 0.05), "instant");
	assert.equal(await timeline.click("System 0", 0.9, 75), "instance");
	assert.equal((await timeline.facts()).Size, "8.00 KiB");
	assert.equal(await timeline.click("CPU 3", 0.5), "This run");
	await page.mouse.move(...(await timeline.point("Utilisation", 0.15)));
	assert.equal(await timeline.text("#tooltip"), "67% busy");
}

async function markup(timeline, page) {
	assert.equal(await timeline.click("CPU 2", 0.8), MARKUP);
	assert.equal(await timeline.text("#tooltip"), `${MARKUP}\n170 µs`);
	assert.equal(await timeline.search("</script>"), "1 match");
	assert.equal(await timeline.search("GRÖßE"), "1 match");
	assert.equal(await page.locator("img").count(), 0);
	assert.equal(await page.title(), "<i>.gz · proftrace");
}

async function marks(timeline, page) {
	assert.match(await timeline.text("aside"), /7 events were lost/);
	assert.equal(await timeline.click("Lost events", 0.945), "events lost");
	assert.equal(await timeline.text("aside pre"), "<i>.gz");
	assert.equal(await timeline.click("CPU 3", 0.85), "unfinished");
	assert.match(await timeline.text("aside"), /Cut short/);
	assert.doesNotMatch(await timeline.text("aside"), /On the critical path/);
	await page.keyboard.press("Escape");
	assert.notDeepEqual(await timeline.pixel("CPU 2", 0.2, 4), await timeline.pixel("CPU 3", 0.85, 4));
	assert.deepEqual(await timeline.pixel("CPU 2", 0.2, BAR_BOTTOM), CRITICAL_RED);
	assert.notDeepEqual(await timeline.pixel("CPU 1", 0.2, BAR_BOTTOM), CRITICAL_RED);
	await page.locator("#show-path").uncheck();
	assert.notDeepEqual(await timeline.pixel("CPU 2", 0.2, BAR_BOTTOM), CRITICAL_RED);
	for (const step of ["main", "right (queued)", "right", "first (queued)", "first", "make_valid"]) {
		await page.keyboard.press("ArrowRight");
		assert.equal(await timeline.text("aside h2"), step);
	}
	await page.keyboard.press("Escape");
}

async function navigation(timeline, page) {
	await page.mouse.move(...(await timeline.point("CPU 2", 0.5)));
	await page.mouse.wheel(0, -900);
	await page.locator("#range", { hasNotText: "1.00 ms" }).waitFor();
	assert.match(await timeline.text("#range"), /^49\.8 µs from 47[45]/);
	assert.equal(await timeline.click("CPU 2", 0.02), "second");
	await timeline.drag(await timeline.point("CPU 3", 0.1), await timeline.point("CPU 3", 0.9));
	assert.equal(await timeline.click("CPU 2", 0.02), "first");
	await page.keyboard.press("f");
	assert.equal(await timeline.text("#range"), "300 µs from 350 µs");
	await page.locator("#zoom-all").click();
	assert.match(await timeline.text("#range"), /^1\.00 ms/);
	const { x, y, width } = await page.locator("#overview").boundingBox();
	await timeline.drag([x + 0.25 * width, y + 9], [x + 0.75 * width, y + 9]);
	assert.match(await timeline.text("#range"), /^50\d µs from 250 µs/);
	await page.keyboard.press("0");
	await page.getByRole("button", { name: "CPUs" }).click();
	assert.equal(await page.locator('.row[title="CPU 1"]').count(), 0);
	await page.mouse.move(
		(await timeline.point("Effects", 0.25))[0],
		(await page.getByRole("button", { name: "CPUs" }).boundingBox()).y + 9,
	);
	assert.equal(await timeline.text("#tooltip"), "100% busy");
	await timeline.search("left");
	await page.keyboard.press("Enter");
	assert.equal(await page.locator('.row[title="CPU 1"]').count(), 1);
	await page.keyboard.press("Escape");
}

async function searching(timeline, page) {
	const opacity = async (row) => (await timeline.pixel(row, 0.25, 8))[3];
	for (const [query, count] of [
		["nothing", "0 matches"],
		["instance", "2 matches"],
		["wait", "4 matches"],
		["clipped", "1 match"],
		["0x8000000000000003", "1 match"],
		['"main"', "1 match"],
		[" Left ", "1 match"],
	])
		assert.equal(await timeline.search(query), count, query);
	assert.equal(await opacity("CPU 1"), 255);
	assert.ok((await opacity("CPU 2")) < 100);
	await timeline.search("instance");
	for (const [key, size] of [
		["Enter", "4"],
		["Enter", "8"],
		["Enter", "4"],
		["Shift+Enter", "8"],
	]) {
		await page.keyboard.press(key);
		assert.equal((await timeline.facts()).Size, `${size}.00 KiB`);
	}
	await page.keyboard.press("Escape");
	assert.equal(await opacity("CPU 2"), 255);
}

const scenarios = {
	async small(timeline, page) {
		for (const part of [details, marks, navigation, searching, markup]) await part(timeline, page);
	},

	async million(timeline, page) {
		assert.equal((await timeline.facts()).Tasks, "1,000,000");
		assert.match(await timeline.text("#status"), /^Summarised: several items share a pixel/);
		assert.equal(await timeline.search("needle"), "1 match");
		await page.keyboard.press("Enter");
		assert.equal((await timeline.facts()).Id, `0x${((1n << 63n) + 500_001n).toString(16)}`);
		assert.equal((await timeline.listed("Depends on")).length, 2);
		await page.keyboard.press("Escape");
		assert.equal(await timeline.text("#status"), "Every item in view is drawn.");
		assert.equal(await timeline.click("CPU 1", 0.5), "needle");
	},

	async summary(timeline) {
		assert.equal((await timeline.facts()).Tasks, "20,000");
		assert.match(await timeline.text("#status"), /^Summarised/);
		assert.match(await timeline.text("aside"), /neighbouring items under .* were merged/);
		assert.match(await timeline.click("CPU 1", 0.5), /and \d+ more$/);
	},

	async windowOfTwoNodes(timeline, page) {
		assert.deepEqual(await timeline.facts(), { Traced: "300 µs", Tasks: "12", Logs: "2" });
		assert.deepEqual(await page.locator(".group", { hasText: "CPUs" }).allInnerTexts(), [
			"node 0 · CPUs",
			"node 1 · CPUs",
		]);
		assert.equal(await page.locator('.row[title="System 0"]').count(), 2);
		assert.equal(await timeline.click("CPU 2", 0.1), "right");
		assert.equal((await timeline.facts()).Start, "250.000 µs");
		assert.match(await timeline.text("aside"), /Clipped/);
	},

	async tangle(timeline) {
		assert.equal((await timeline.facts()).Tasks, "300");
		assert.match(await timeline.text("#labels"), /more lanes overlaid/);
		assert.equal(await timeline.search("task"), "300 matches");
	},
};

await withTimeline(process.argv[3], scenarios[process.argv[2]]);
