import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";
import { afterAll, expect, test, vi } from "vitest";
import { packagePath } from "../src/base/files.js";
import { range } from "../src/base/math/vectors.js";
import { openTagger } from "../src/index.js";
import { node } from "./support/command.js";
import { serveHub } from "./support/local-hub.js";
import { example, freshCache, scratch, tiny } from "./support/workspace.js";

const OPTIONS = { ...tiny, tags: ["zork", "blip"], minConfidence: 0, scores: true };
const photos = ["bus", "pizza", "beach", "tennis"].map(example);
const tagger = await openTagger({ ...OPTIONS, threads: 2 });
afterAll(() => tagger.close());

async function collect(results) {
  const list = [];
  for await (const result of results) list.push(result);
  return list;
}

test("a photo's result does not depend on other photos, their order or the threads", async () => {
  const single = await openTagger({ ...OPTIONS, threads: 1 });
  const alone = [];
  for (const photo of photos) alone.push(await single.tag(photo));
  await single.close();
  expect(new Set(alone.map(({ scores }) => scores.zork)).size).toBe(photos.length);
  expect(await collect(tagger.tagMany([...photos.toReversed(), ...photos]))).toEqual([...alone.toReversed(), ...alone]);
  expect(await Promise.all(photos.map((photo) => tagger.tag(photo)))).toEqual(alone);
});

test("concurrent calls each get their own words, even more lists than are kept ready", async () => {
  const words = range(36).map((index) => `wug ${index % 18}`);
  const results = await Promise.all(words.map((word) => tagger.tag(photos[0], { tags: [word] })));
  expect(results.map(({ scores }) => Object.keys(scores).join())).toEqual(words);
  expect(results.slice(18)).toEqual(results.slice(0, 18));
});

test("tagMany takes only a few photos ahead, and ends its source when the consumer leaves", async () => {
  const source = { taken: 0, ended: false };
  function* endless() {
    try {
      for (; ; source.taken++) yield photos[0];
    } finally {
      source.ended = true;
    }
  }
  const results = tagger.tagMany(endless());
  await results.next();
  // Calls are served in order, so all that tagMany has started is done by the time that these are.
  await collect(tagger.tagMany([...photos, ...photos]));
  expect(source.taken).toBeLessThan(10);
  await results.return();
  await vi.waitFor(() => expect(source.ended).toBe(true));
});

test("tagMany gives a result while its source waits, and can be aborted there", async () => {
  const controller = new AbortController();
  async function* stalled() {
    yield photos[0];
    await new Promise(() => {});
  }
  const results = tagger.tagMany(stalled(), { signal: controller.signal });
  expect((await results.next()).value.status).toBe("ok");
  const next = results.next();
  controller.abort("enough");
  await expect(next).rejects.toBe("enough");
});

test("an error in tagMany's source comes after the results before it", async () => {
  function* broken() {
    yield photos[0];
    throw new Error("no more");
  }
  const results = tagger.tagMany(broken());
  expect((await results.next()).value.status).toBe("ok");
  await expect(results.next()).rejects.toThrow("no more");
});

test("an abort rejects its own calls, and not one that shares their new word", async () => {
  const controller = new AbortController();
  const doomed = photos.map((photo) => tagger.tag(photo, { tags: ["snark"], signal: controller.signal }));
  const other = tagger.tag(photos[0], { tags: ["snark"] });
  controller.abort("enough");
  expect(await Promise.allSettled(doomed)).toEqual(photos.map(() => ({ status: "rejected", reason: "enough" })));
  expect((await other).scores).toHaveProperty("snark");
  await expect(tagger.tag(photos[0], { signal: controller.signal })).rejects.toBe("enough");
});

test.each(["notice", "words"])("opening can be aborted at a %s event", async (type) => {
  const controller = new AbortController();
  const onEvent = (event) => event.type === type && controller.abort("enough");
  const options = { ...OPTIONS, cacheDir: freshCache(), precision: "fp32", onEvent, signal: controller.signal };
  await expect(openTagger(options)).rejects.toBe("enough");
});

test("opening can be aborted while the hub is silent", async () => {
  const controller = new AbortController();
  await serveHub(() => controller.abort("enough"));
  await expect(openTagger({ cacheDir: scratch(), signal: controller.signal })).rejects.toBe("enough");
});

test("the signal that opened a tagger has no hold on its calls", async () => {
  const controller = new AbortController();
  const own = await openTagger({ ...OPTIONS, signal: controller.signal });
  controller.abort();
  expect((await own.tag(photos[0], { tags: ["boojum"] })).scores).toHaveProperty("boojum");
  await own.close();
});

test("close finishes the calls under way, refuses new ones, and may be repeated", async () => {
  const own = await openTagger(OPTIONS);
  const finished = [];
  for (const photo of photos) own.tag(photo, { tags: ["jubjub"] }).then(({ status }) => finished.push(status));
  const closing = own.close();
  await expect(own.tag(photos[0])).rejects.toMatchObject({ code: "CLOSED" });
  await expect(own.tagMany(photos).next()).rejects.toMatchObject({ code: "CLOSED" });
  await Promise.all([closing, own.close()]);
  expect(finished).toEqual(photos.map(() => "ok"));
});

test("the runtime, whose runs block a thread, is never loaded on the host's", async () => {
  const own = await openTagger({ ...OPTIONS, cacheDir: freshCache() });
  expect((await own.tag(readFileSync(photos[0]))).status).toBe("ok");
  await own.close();
  const native = Object.keys(createRequire(import.meta.url).cache).filter((path) => path.endsWith(".node"));
  expect(native.join()).toContain("sharp");
  expect(native.join()).not.toContain("onnxruntime");
});

test("a host that never closes its tagger still exits, and nothing is printed for it", async () => {
  const script = `
    import { openTagger } from "${pathToFileURL(packagePath("dist/index.js"))}";
    const tagger = await openTagger(${JSON.stringify(OPTIONS)});
    console.log((await tagger.tag(process.argv[1], { tags: ["vorpal"] })).status);`;
  expect(await node(["--input-type=module", "-e", script, photos[0]])).toEqual({
    status: 0,
    stdout: "ok\n",
    stderr: "",
  });
});
