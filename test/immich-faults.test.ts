import { expect, test } from "vitest";
import { seededRandom } from "../src/base/math/random.js";
import { watchImmich } from "../src/immich/index.js";
import { BEACH, BOTH, DOG, immichWorld, KEY, PREVIEW, READ, SEARCH, TAG, tagsOn, UNTAG } from "./support/immich.js";

const OURS = [DOG, BEACH];

/** Each asset has its tags and the owner's, each went on once, and undo finds them all. */
async function expectWhole({ immich, library, run, undo, wanted, actual }) {
  immich.before = immich.after = () => {};
  const expected = await wanted();
  expect(Object.values(expected).map((tags) => tags.length)).toEqual(immich.assets.map(() => 2));
  expect(actual()).toEqual(expected);
  expect(new Set(immich.links.values())).toEqual(new Set([1]));
  expect((await library.status()).corrections.rejected).toBe(0);
  expect(await run()).toMatchObject({ updated: 0, failed: 0, missing: 0, rejected: 0 });
  expect(await undo()).toMatchObject({ withdrawn: 2 * immich.assets.length, doubtful: 0 });
  expect(immich.assets.flatMap(tagsOn)).toEqual([]);
}

/** Calls `act` at the nth call to a route. */
function atCall(wanted, nth, act) {
  let count = 0;
  return (call) => (call.route === wanted && ++count === nth ? act(call) : undefined);
}

test.each([1, 2, 3])("500s and broken connections, before and after the work is done, seed %i", async (seed) => {
  const world = await immichWorld(6);
  const random = seededRandom(seed);
  const tries = new Map();
  const fault = ({ route, id, body }) => {
    const key = JSON.stringify([route, id, body]);
    if (random() > 0.3 || tries.get(key) === 3) return undefined;
    tries.set(key, (tries.get(key) ?? 0) + 1);
    return [500, 502, 429, "drop"][Math.floor(4 * random())];
  };
  world.immich.before = fault;
  world.immich.after = (call) => (random() < 0.8 && call.route !== TAG ? undefined : fault(call) && 500);
  expect(await world.run({ pageSize: 2 })).toMatchObject({ added: 12, failed: 0, index: { failed: 0 } });
  expect(tries.size).toBeGreaterThan(5);
  await expectWhole(world);
});

test("time-outs, also of a request that took effect", async () => {
  const world = await immichWorld(2);
  await world.run({ dryRun: true });
  world.immich.before = atCall(READ, 1, () => "hang");
  world.immich.after = atCall(TAG, 1, () => "hang");
  expect(await world.run({ timeoutMs: 400 })).toMatchObject({ added: 4, failed: 0 });
  expect(world.immich.take(TAG).length).toBeGreaterThan(2);
  await expectWhole(world);
});

test.each([
  [PREVIEW, 3],
  [TAG, 2],
  [READ, 6],
])("a key that expires at %s, call %i", async (route, nth) => {
  const world = await immichWorld(4);
  world.immich.before = atCall(route, nth, () => void delete world.immich.keys[KEY]);
  await expect(world.run()).rejects.toMatchObject({ code: "IMMICH_UNAUTHORIZED" });
  expect(world.failures).toEqual([]);
  world.immich.keys.renewed = ["all"];
  world.options.apiKey = "renewed";
  await world.run();
  await expectWhole(world);
});

test.each([
  [SEARCH, 2],
  [PREVIEW, 1],
  [READ, 1],
  [TAG, 1],
  [READ, 5],
])("an asset deleted at %s, call %i", async (route, nth) => {
  const world = await immichWorld(4);
  world.immich.before = atCall(route, nth, ({ id, body }) =>
    world.immich.delete(world.assets.find((asset) => asset.id === (id ?? body.assetIds?.[0])) ?? world.assets[0]),
  );
  expect(await world.run({ pageSize: 2 })).toMatchObject({ updated: 3, failed: 0, index: { photos: 3, failed: 0 } });
  expect(world.failures).toEqual([]);
  await expectWhole(world);
});

test("a server that restarts is waited for, and one that stays away is caught up with later", async () => {
  const world = await immichWorld(3);
  const { immich, run } = world;
  let away = 0;
  immich.before = () => away-- > 0 && "drop";
  immich.after = atCall(PREVIEW, 2, () => {
    away = 5;
    return "drop";
  });
  expect(await run({ dryRun: true })).toMatchObject({ added: 6, index: { failed: 0 } });
  immich.after = atCall(TAG, 2, () => {
    away = Number.POSITIVE_INFINITY;
    return "drop";
  });
  await expect(run()).rejects.toThrow("run again when Immich is back");
  away = 0;
  await run();
  await expectWhole(world);
});

test("a run that is stopped at any change, and an undo too, is finished by the next", async () => {
  const world = await immichWorld(2);
  const { immich, run, undo, actual, wanted } = world;
  const stopped = async (job, when, route, nth) => {
    const stop = new AbortController();
    immich[when] = atCall(route, nth, () => stop.abort(new Error("stopped")) ?? "drop");
    await expect(job({ signal: stop.signal })).rejects.toThrow("stopped");
    immich[when] = () => {};
    await job();
  };
  for (const when of ["before", "after"]) {
    for (const [route, nth] of [
      [TAG, 1],
      [TAG, 2],
      [READ, 3],
    ]) {
      await stopped(run, when, route, nth);
      expect(actual()).toEqual(await wanted());
      await stopped(undo, when, route === TAG ? UNTAG : READ, nth);
      expect(immich.assets.flatMap(tagsOn)).toEqual([]);
    }
  }
  immich.links.clear();
  await run();
  await expectWhole(world);
});

test("one asset that always fails stops no other, and is tried again by the next run", async () => {
  const world = await immichWorld(5);
  const { immich, assets, run, failures, page } = world;
  immich.before = ({ route, id, body }) =>
    [PREVIEW, READ, TAG].some((each, at) => route === each && (id ?? body.assetIds[0]) === assets[at].id) && 500;
  expect(await run()).toMatchObject({ updated: 2, failed: 2, index: { failed: 1 } });
  expect(failures.map(({ path, photo }) => path ?? photo).sort()).toEqual(assets.slice(0, 3).map(page));
  immich.before = () => {};
  expect(await run()).toMatchObject({ updated: 3, failed: 0 });
  await expectWhole(world);
});

test("a preview that is damaged is not fetched again, and one that is absent is", async () => {
  const { immich, assets, run, failures } = await immichWorld(3);
  Object.assign(assets[0], { preview: assets[0].preview.subarray(0, 30) });
  Object.assign(assets[1], { preview: undefined });
  expect(await run()).toMatchObject({ updated: 1, index: { failed: 2 } });
  expect(failures.map(({ error }) => error.code)).toEqual(["DAMAGED_IMAGE", "FILE_NOT_FOUND"]);
  immich.take(PREVIEW);
  expect(await run()).toMatchObject({ index: { failed: 1, failedBefore: 1 } });
  expect(immich.take(PREVIEW).map(({ id }) => id)).toEqual([assets[1].id]);
});

test("Immich's own jobs, however they fall between our requests, cost no tag", async () => {
  const world = await immichWorld(4);
  world.immich.jobs = [];
  world.immich.after = ({ route }) => void (route === TAG && world.immich.runJobs());
  await world.run();
  world.immich.runJobs(true);
  await expectWhole(world);
});

test("a tag that vanishes is written again, and a read-only library is named as the cause", async () => {
  const { immich, assets, run, failures, page } = await immichWorld(2, BOTH);
  assets[1].isReadOnly = true;
  immich.jobs = [];
  const late = atCall(READ, 3, () => immich.readMetadata(Object.assign(assets[0], { sidecar: [] })));
  immich.before = (call) => immich.runJobs(true) ?? late(call);
  expect(await run()).toMatchObject({ added: 2, failed: 1, rejected: 0, missing: 0 });
  expect(assets.map(tagsOn)).toEqual([OURS, []]);
  expect(failures).toMatchObject([{ photo: page(assets[1]), error: { code: "IMMICH_NOT_KEPT" } }]);
});

test("a tag that is deleted midway is made again, and a name that is refused holds up no other", async () => {
  const { immich, assets, run, undo, failures } = await immichWorld(1, BOTH);
  immich.before = atCall(TAG, 1, () => immich.deleteTag("fewtags/beach"));
  expect(await run()).toMatchObject({ added: 2, failed: 0 });
  expect(await undo()).toMatchObject({ withdrawn: 2 });
  immich.deleteTag("fewtags");
  immich.before = ({ body }) => body?.tags?.includes("fewtags/beach") && 400;
  expect(await run()).toMatchObject({ added: 1, failed: 1 });
  expect(tagsOn(assets[0])).toEqual([DOG]);
  expect(failures[0].error.message).toContain("400");
});

test("an asset keeps its old tags while the new ones cannot be written", async () => {
  const { immich, library, assets, run } = await immichWorld(1, BOTH);
  await run();
  immich.before = ({ route }) => route === TAG && 500;
  expect(await run({}, { tags: ["cup"] })).toMatchObject({ failed: 1, withdrawn: 0, run: null });
  expect(tagsOn(assets[0])).toEqual(OURS);
  expect(await library.runs()).toHaveLength(1);
});

test("without a root, a tag whose reply was lost may be the owner's, so undo leaves it and says so", async () => {
  const { immich, assets, run, undo } = await immichWorld(1, BOTH);
  immich.after = atCall(TAG, 1, () => "drop");
  await run({ root: false });
  expect(await undo()).toMatchObject({ withdrawn: 0, doubtful: 2 });
  expect(tagsOn(assets[0])).toEqual(["animal/dog", "beach"]);
});

test("a proxy's 404 is no proof that an asset has gone, and a watch ends when its key does", async () => {
  const { immich, library, assets, options, run } = await immichWorld(1);
  await run();
  immich.delete(assets[0]);
  immich.before = ({ route }) => route === READ && { status: 404, body: "<h1>Not Found</h1>" };
  const watch = watchImmich(library, { ...options, intervalMs: 1 });
  expect((await watch.next()).value).toMatchObject({ index: { forgotten: 0, failed: 1 } });
  immich.keys = {};
  await expect(watch.next()).rejects.toMatchObject({ code: "IMMICH_UNAUTHORIZED" });
});
