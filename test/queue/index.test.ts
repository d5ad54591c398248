import { copyFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { expect, test } from "vitest";
import { blocks, photoFolder, tagsIn, tinyLibrary } from "../support/library.js";
import { COUNT, photosAndTags, startRedis, testQueue, testWorker } from "../support/queue.js";
import { writeTinyModel } from "../support/tiny-model.js";
import { freshCache, scratch } from "../support/workspace.js";

const said = ({ notices }) => notices.join("\n");

test("workers give the tags of a local run, each photo is encoded once, and nothing stays in Redis", async () => {
  const [{ folder, tags }, redis, library] = await Promise.all([photosAndTags(), startRedis(), tinyLibrary()]);
  copyFileSync(join(folder, "0.jpg"), join(folder, "copy.jpg"));
  writeFileSync(join(folder, "empty.jpg"), "");
  const workers = [await testWorker(redis.url), await testWorker(redis.url)];
  const queue = await testQueue(redis.url);
  expect(await library.index([folder], { queue })).toMatchObject({
    photos: COUNT + 2,
    encoded: COUNT,
    reused: 1,
    failed: 1,
  });
  expect(await tagsIn(library)).toEqual({ ...tags, "copy.jpg": tags["0.jpg"] });
  expect(workers[0].encoded + workers[1].encoded).toBe(COUNT);
  await expect.poll(() => redis.held()).toEqual([]);
  expect((await library.status()).settings).toEqual({});
});

test.each(["fast", "thorough"])("--quality %s gives the tags of a local run", async (quality) => {
  const [folder, { url }] = await Promise.all([photoFolder("a.jpg", "b.jpg"), startRedis()]);
  const [local, remote] = await Promise.all([tinyLibrary({ quality }), tinyLibrary({ quality })]);
  const [worker, queue] = await Promise.all([testWorker(url, { quality }), testQueue(url)]);
  await Promise.all([local.index([folder]), remote.index([folder], { queue })]);
  expect(await tagsIn(remote)).toEqual(await tagsIn(local));
  expect(worker.encoded).toBe(2);
});

test("with no worker it says so, queues no more than its depth, and goes on when one comes", async () => {
  const [{ folder, tags }, redis, library] = await Promise.all([photosAndTags(), startRedis(), tinyLibrary()]);
  const queue = await testQueue(redis.url, { depth: 5 });
  const run = library.index([folder], { queue });
  await expect.poll(() => said(queue)).toContain(`Waiting for a worker, since none is at ${redis.url}.`);
  await expect.poll(() => redis.held("pixels")).toHaveLength(5);
  const depths = [];
  const encode = async (pixels, real) => {
    depths.push((await redis.held("pixels")).length);
    return real(pixels);
  };
  await testWorker(redis.url, { encode });
  await run;
  expect(Math.max(...depths)).toBe(5);
  expect(await tagsIn(library)).toEqual(tags);
  await expect.poll(() => queue.notices.slice(1)).toEqual(["A worker has joined."]);
});

test("a photo that one worker sits on holds up no other", async () => {
  const [{ folder }, redis, library] = await Promise.all([photosAndTags(), startRedis(), tinyLibrary()]);
  let [count, release] = [0, () => {}];
  const held = new Promise((resolve) => {
    release = resolve;
  });
  await testWorker(redis.url, { encode: (pixels, real) => (count++ ? real(pixels) : held.then(() => real(pixels))) });
  const onProgress = ({ done }) => done === COUNT - 1 && release();
  expect(await library.index([folder], { queue: await testQueue(redis.url), onProgress })).toMatchObject({
    encoded: COUNT,
  });
});

test("two indexers share a Redis and a worker, even with the same photos", async () => {
  const [{ folder, tags }, redis] = await Promise.all([photosAndTags(), startRedis()]);
  const pairs = await Promise.all([0, 1].map(() => Promise.all([tinyLibrary(), testQueue(redis.url)])));
  const runs = pairs.map(([library, queue]) => library.index([folder], { queue }));
  await expect.poll(() => pairs.every(([, queue]) => queue.notices.length > 0)).toBe(true);
  await testWorker(redis.url);
  expect(await Promise.all(runs)).toMatchObject([0, 1].map(() => ({ encoded: COUNT, failed: 0 })));
  for (const [library] of pairs) expect(await tagsIn(library)).toEqual(tags);
});

test("a worker of another model or quality is refused, whichever came first, and another arithmetic is not", async () => {
  const [folder, redis, library] = await Promise.all([photoFolder("a.jpg", "b.jpg"), startRedis(), tinyLibrary()]);
  const early = await testWorker(redis.url, { quality: "fast" });
  const queue = await testQueue(redis.url);
  const run = library.index([folder], { queue });
  const reason = "the worker has --quality fast, and the indexer --quality balanced";
  for (const side of [queue, early]) await expect.poll(() => said(side)).toContain(`gets no jobs: ${reason}`);
  await expect.poll(() => said(queue)).toContain("Waiting for a worker");

  // Its text tower is the tiny model's, which spares it from embedding the built-in words.
  const other = await writeTinyModel(scratch(), { grid: 9 });
  await expect(testWorker(redis.url, { model: other.folder, cacheDir: freshCache() })).rejects.toMatchObject({
    code: "MODEL_MISMATCH",
    message: expect.stringMatching(/refused at .*: the worker has the model .+, and the indexer the model .+--model/),
  });
  const fitting = await testWorker(redis.url, { precision: "int8" });
  expect(await run).toMatchObject({ encoded: 2, failed: 0 });
  expect([early.encoded, fitting.encoded]).toEqual([0, 2]);
});

test("a watch uses the queue in every run, and a re-encoding that is repeated has nothing left to do", async () => {
  const [folder, redis, library] = await Promise.all([photoFolder("a.jpg"), startRedis(), tinyLibrary()]);
  const [worker, queue] = await Promise.all([testWorker(redis.url), testQueue(redis.url)]);
  await library.index([folder]);
  for (const encoded of [1, 0]) expect(await library.index([], { queue, reencode: true })).toMatchObject({ encoded });
  const runs = library.watch([folder], { queue });
  await runs.next();
  writeFileSync(join(folder, "b.jpg"), await blocks(9));
  expect((await runs.next()).value).toMatchObject({ photos: 2, encoded: 1 });
  await runs.return();
  expect(worker.encoded).toBe(2);
});

test("an abort or a closed queue ends a waiting run, and fails no photo", async () => {
  const [{ folder }, redis, library] = await Promise.all([photosAndTags(), startRedis(), tinyLibrary()]);
  const [queue, stop] = [await testQueue(redis.url), new AbortController()];
  const aborted = library.index([folder], { queue, signal: stop.signal });
  await expect.poll(() => redis.held("pixels")).toHaveLength(16);
  stop.abort(new Error("enough"));
  await expect(aborted).rejects.toThrow("enough");

  await redis.client.flushall();
  const closed = library.index([folder], { queue }).catch((error) => error);
  await expect.poll(() => redis.held("pixels")).toHaveLength(16);
  await queue.close();
  expect(await closed).toMatchObject({ code: "CLOSED" });
  expect(await library.status()).toMatchObject({ photos: 0, failed: 0 });
});

test("a worker that is closed hands in what it holds", async () => {
  const [folder, redis, library] = await Promise.all([photoFolder("a.jpg"), startRedis(), tinyLibrary()]);
  const encode = async (pixels, real) => {
    worker.close();
    await setTimeout(100);
    return real(pixels);
  };
  const worker = await testWorker(redis.url, { encode });
  expect(await library.index([folder], { queue: await testQueue(redis.url) })).toMatchObject({ encoded: 1 });
  await worker.stopped;
  expect(await redis.client.keys("fewtags:workers*")).toEqual([]);
});

test("a URL in place of a queue is refused without being quoted", async () => {
  await expect((await tinyLibrary()).index([scratch()], { queue: "redis://:secret@127.0.0.1" })).rejects.toMatchObject({
    code: "INVALID_OPTION",
    message: "queue must be what openQueue of fewtags/queue gives",
  });
});
