// Run by test_node.py, in a project that has the packed host and the manual's files.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createReadStream, mkdtempSync, readdirSync, readFileSync } from "node:fs";
import { PassThrough } from "node:stream";
import { test } from "node:test";
import { pathToFileURL } from "node:url";

import { Pool, Processor } from "pipeocr";

const temporaryParent = mkdtempSync("spool-");
// Never closed: this program ends only if idle workers let it.
const pool = new Pool({ workers: 2, temporaryParent });
const png = readFileSync("receipt.png");

test("every kind of source is read", async () => {
  const copy = Uint8Array.from(png).buffer;
  const generated = (async function* () {
    yield* [png.subarray(0, 9), png.subarray(9)];
  })();
  const web = new Blob([png]).stream();
  for (const source of [pathToFileURL("receipt.png"), copy, new DataView(copy), new Blob([png]), web, generated]) {
    assert.deepEqual(await pool.inspect(source), { format: "png", page_count: 1 });
  }
  assert.equal(web.locked, false);
});

test("what is not an image's bytes is a TypeError", async () => {
  for (const source of [undefined, 7, {}, createReadStream("receipt.png", "latin1")]) {
    await assert.rejects(pool.read(source), TypeError);
  }
});

test("a stream's own error reaches the caller", async () => {
  for (const host of [pool, new Processor({ temporaryParent })]) {
    await assert.rejects(host.read(createReadStream("missing.png")), { code: "ENOENT" });
  }
});

test("a stream past the budget stays open, and can be read on", async () => {
  const stream = new PassThrough();
  stream.write(png);
  await assert.rejects(pool.read(stream, { limits: { max_input_bytes: 10 } }), { limit: "max_input_bytes" });
  stream.write("more");
  assert.equal(String(await once(stream, "data")), "more");
});

test("a result is frozen to its leaves", async () => {
  const result = await pool.read("scan.pdf", { image: { page: 1 } });
  assert.throws(() => (result.blocks[0].lines[0].words[0].quad[0][0] = 1), TypeError);
  assert.equal(String((await pool.export("text", result)).data).trim(), "Luncheon");
});

test("one signal aborts many calls, with its reason and no warning", async () => {
  const controller = new AbortController();
  const calls = Array.from({ length: 20 }, () => pool.read(new PassThrough(), { signal: controller.signal }));
  controller.abort("enough");
  for (const { reason } of await Promise.allSettled(calls)) assert.equal(reason, "enough");
});

test("chosen pages come in the order given, and leaving early cleans up", async () => {
  const seen = [];
  for await (const page of pool.pages(readFileSync("scan.pdf"), { pages: [1, 0, 1, 0] })) {
    if (seen.push(page.page) === 2) break;
  }
  assert.deepEqual(seen, [1, 0]);
  assert.deepEqual(readdirSync(temporaryParent), []);
});

test("a misspelt or impossible setting is refused by name", async () => {
  assert.throws(() => new Pool({ worker: 2 }), /unknown setting: worker/);
  assert.throws(() => new Processor({ limits: { timeout: 5 } }), /unknown limit: timeout/);
  await assert.rejects(pool.inspect(png, { page: 1 }), /unknown setting: page/);
  await assert.rejects(pool.read(png, { minConfidence: 1 }), /minConfidence/);
  await assert.rejects(pool.read(png, { min_confidence: NaN }), /min_confidence/);
});
