// Kills real processes with SIGKILL. The tiny model stands in for the real one.
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { expect, test } from "vitest";
import { jobIdOf } from "../../src/queue/format.js";
import { decodePhoto } from "../../src/tagger/decode/decode.js";
import { MAIN, TINY_FLAGS } from "../support/command.js";
import { TINY_WORDS, tagsIn, tinyLibrary } from "../support/library.js";
import { COUNT, childWorker, photosAndTags, startNode, startRedis, testQueue, testWorker } from "../support/queue.js";
import { TINY } from "../support/tiny-model.js";
import { scratch } from "../support/workspace.js";

const WHOLE = { photos: COUNT, encoded: COUNT, failed: 0 };

/** An encoder that stops at its `at`th picture until `resume`, so that a kill always falls in mid-run. */
function halting(at) {
  const state = { begun: 0, resume() {} };
  const resumed = new Promise((resolve) => {
    state.resume = resolve;
  });
  const encode = (pixels, real) => (++state.begun < at ? real(pixels) : resumed.then(() => real(pixels)));
  return Object.assign(state, { encode, reached: () => expect.poll(() => state.begun).toBeGreaterThanOrEqual(at) });
}

test("a killed worker's jobs go to the next", async () => {
  const [{ folder, tags }, redis, library] = await Promise.all([photosAndTags(), startRedis(), tinyLibrary()]);
  const first = childWorker(redis.url, { delayMs: 200 });
  const run = library.index([folder], { queue: await testQueue(redis.url) });
  await expect.poll(() => first.begun().length).toBeGreaterThan(7);
  await first.kill();
  const second = await testWorker(redis.url, { lease: 2 });
  expect(await run).toMatchObject(WHOLE);
  expect(await tagsIn(library)).toEqual(tags);
  // Only those that it held are encoded twice.
  expect(new Set(first.begun()).size + second.encoded).toBeLessThanOrEqual(COUNT + 4);
  await expect.poll(() => redis.held()).toEqual([]);
});

test("a killed indexer's next run takes up the results that came meanwhile", async () => {
  const [{ folder, tags }, redis] = await Promise.all([photosAndTags(), startRedis()]);
  const [halt, catalogue] = [halting(9), join(scratch(), "catalogue.sqlite")];
  const worker = await testWorker(redis.url, { encode: halt.encode });
  const words = ["--tags", TINY_WORDS.tags.join(), "--min-confidence", "0", "--limit", "2"];
  const indexer = startNode([
    MAIN,
    "index",
    folder,
    "--queue",
    redis.url,
    "--catalogue",
    catalogue,
    ...TINY_FLAGS,
    ...words,
  ]);
  const library = await tinyLibrary({ catalogue });
  await halt.reached();
  await expect.poll(async () => (await library.status()).photos).toBe(8);
  await expect.poll(() => redis.held("pixels")).toHaveLength(16);
  expect(await indexer.kill()).toBe("SIGKILL");
  halt.resume();
  await expect.poll(async () => (await redis.held("result")).length).toBeGreaterThan(10);

  const report = await library.index([folder], { queue: await testQueue(redis.url) });
  expect(report).toMatchObject({ ...WHOLE, encoded: COUNT - 8 });
  expect(await tagsIn(library)).toEqual(tags);
  expect(worker.encoded).toBe(COUNT);
  await expect.poll(() => redis.held()).toEqual([]);
});

test.each([
  ["nothing", {}],
  ["a log", { appendonly: "yes" }],
  ["an old snapshot", {}],
])("a run outlives the killing of a Redis that keeps %s", async (keeps, settings) => {
  const [{ folder, tags }, library] = await Promise.all([photosAndTags(), tinyLibrary()]);
  const [redis, halt] = [await startRedis(settings), halting(10)];
  const queue = await testQueue(redis.url);
  const run = library.index([folder], { queue });
  await expect.poll(() => redis.held("pixels")).toHaveLength(16);
  if (keeps === "an old snapshot") await redis.client.save();
  const worker = await testWorker(redis.url, { encode: halt.encode, lease: 0.5 });
  await halt.reached();
  await redis.kill();
  halt.resume();
  // The worker's locks run out meanwhile.
  await setTimeout(600);
  await redis.start();
  expect(await run).toMatchObject(WHOLE);
  expect(await tagsIn(library)).toEqual(tags);
  for (const { notices } of [queue, worker]) expect(notices.join("\n")).toMatch(/Lost redis:.*\n.* is back\./);
});

test("a photo that kills workers fails alone, and kills none in the next run", async () => {
  const [{ folder, tags }, redis, library] = await Promise.all([photosAndTags(), startRedis(), tinyLibrary()]);
  const poison = jobIdOf((await decodePhoto(join(folder, "10.jpg"), TINY.grid * TINY.patch)).pixels.data);
  const [queue, failures, killed] = [await testQueue(redis.url), [], []];
  const index = () => library.index([folder], { queue, onFailure: (failure) => failures.push(failure) });
  const run = index();
  await expect.poll(() => redis.held("pixels")).toHaveLength(16);
  for (;;) {
    const worker = childWorker(redis.url, { poison, delayMs: 100 });
    const ending = await Promise.race([worker.ended, run]);
    if (ending !== "SIGKILL") break;
    killed.push(worker);
  }
  expect(await run).toMatchObject({ encoded: COUNT - 1, failed: 1 });
  expect(killed).toHaveLength(3);
  expect(killed[0].begun().length).toBeGreaterThan(1);
  const { "10.jpg": _, ...others } = tags;
  expect(await tagsIn(library)).toEqual(others);

  expect(await index()).toMatchObject({ encoded: 0, failed: 1 });
  const error = { code: "WORKER_FAILED", message: expect.stringContaining("2 workers died while encoding it alone") };
  expect(failures).toEqual([0, 1].map(() => ({ path: join(folder, "10.jpg"), error })));
  expect(await library.index([folder])).toMatchObject({ encoded: 1, failed: 0 });
});
