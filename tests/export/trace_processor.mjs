// Usage: trace_processor.mjs VIEWER_FOLDER TRACE SQL...
// Loads a trace into Perfetto's real trace processor and prints each query's rows, which must be
// one column of text. The processor is built for a web worker, so this stands in for one.
import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { runInThisContext } from "node:vm";

// From Perfetto's trace_processor.proto.
const RPC = {
	message: 1,
	seq: 1,
	request: 2,
	traceData: 101,
	query: 103,
	appendResult: 201,
	queryResult: 203,
};
const METHOD = { append: 1, finalize: 2, query: 3 };
const RESULT = { error: 2, batch: 3, stringCells: 5 };

function varint(value) {
	return value < 128 ? [value] : [(value & 127) | 128, ...varint(value >>> 7)];
}

function field(number, value) {
	if (typeof value === "number") return Buffer.from([...varint(number << 3), ...varint(value)]);
	return Buffer.concat([Buffer.from([...varint((number << 3) | 2), ...varint(value.length)]), value]);
}

/** The length-delimited fields at a path of field numbers. The replies have only those and varints. */
function fieldsAt(bytes, [wanted, ...path]) {
	const found = [];
	let at = 0;
	const next = () => (bytes[at] < 128 ? bytes[at++] : (bytes[at++] & 127) + 128 * next());
	while (at < bytes.length) {
		const [tag, value] = [next(), next()];
		if ((tag & 7) !== 2) continue;
		if (tag >> 3 === wanted) found.push(bytes.subarray(at, at + value));
		at += value;
	}
	return path.length ? found.flatMap((inner) => fieldsAt(inner, path)) : found;
}

async function startProcessor(folder) {
	const replies = [];
	const port = { postMessage: (bytes) => replies.push(bytes) };
	let seq = 0;
	Object.assign(globalThis, {
		self: globalThis,
		location: { href: "file:///engine_bundle.js" },
		WorkerGlobalScope: class {},
		XMLHttpRequest: class {
			open(_, url) {
				this.response = readFileSync(join(folder, basename(url)));
			}
			send() {}
		},
	});
	// The bundle refuses to run if it sees Node's `process`.
	runInThisContext(`(process) => {${readFileSync(join(folder, "engine_bundle.js"), "utf8")}\n}`)();
	await new Promise((resolve) => setImmediate(resolve));
	self.onmessage({ data: port });
	return (method, ...fields) => {
		const request = Buffer.concat([field(RPC.seq, ++seq), field(RPC.request, method), ...fields]);
		port.onmessage({ data: field(RPC.message, request) });
		const reply = Buffer.concat(replies.splice(0));
		for (const result of [RPC.appendResult, RPC.queryResult])
			for (const error of fieldsAt(reply, [RPC.message, result, RESULT.error]))
				throw new Error(String(error));
		return reply;
	};
}

const [viewerFolder, trace, ...queries] = process.argv.slice(2);
const call = await startProcessor(viewerFolder);
call(METHOD.append, field(RPC.traceData, readFileSync(trace)));
call(METHOD.finalize);
for (const sql of queries) {
	const reply = call(METHOD.query, field(RPC.query, field(1, Buffer.from(sql))));
	for (const cells of fieldsAt(reply, [RPC.message, RPC.queryResult, RESULT.batch, RESULT.stringCells]))
		process.stdout.write(String(cells).replaceAll("\0", "\n"));
}
