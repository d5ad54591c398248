import { expect, test } from "vitest";
import { watchImmich } from "../src/immich/index.js";
import { BEACH, BOTH, DOG, immichWorld, READ, tagsOn } from "./support/immich.js";

const sorted = (findings, list) => findings.map((finding) => [finding.photo, finding[list].toSorted()]);

test("an asset that lost all of our tags at once says nothing: it is named, and they go back", async () => {
  const { immich, library, assets, run, undo, page } = await immichWorld(2, BOTH);
  await run({ dryRun: true });
  await library.review(assets.map(page), { accept: ["Pets|Rex"] });
  await run();
  immich.readMetadata(assets[0]);
  assets[1].tags.clear();
  const report = await run();
  expect(assets.map(tagsOn)).toEqual(assets.map(() => ["fewtags/Pets/Rex", DOG, BEACH]));
  expect(report).toMatchObject({ added: 6, rejected: 0, missing: 0 });
  expect(sorted(report.findings, "lost")).toEqual(assets.map((asset) => [page(asset), ["Rex", "beach", "dog"]]));
  expect((await library.status()).corrections).toEqual({ accepted: 2, rejected: 0 });
  expect(await run()).toMatchObject({ updated: 0, findings: [] });
  expect(await undo()).toMatchObject({ withdrawn: 6, doubtful: 0 });
});

test("a removal is named and can be taken back, and the later of it and an accept wins", async () => {
  const { library, assets, run, page } = await immichWorld(6, BOTH);
  const [plain, acceptedAfter, acceptedBefore] = assets;
  await run();
  await library.review([page(acceptedBefore)], { accept: ["beach"] });
  await run();
  for (const asset of [plain, acceptedAfter, acceptedBefore]) asset.tags.delete(BEACH);
  await library.review([page(acceptedAfter)], { accept: ["beach"] });
  expect((await run()).findings).toMatchObject([
    { photo: page(plain), rejected: ["beach"], lost: [] },
    { photo: page(acceptedAfter), rejected: [], lost: ["beach"] },
    { photo: page(acceptedBefore), rejected: ["beach"], lost: [] },
  ]);
  expect([plain, acceptedAfter, acceptedBefore].map(tagsOn)).toEqual([[DOG], [DOG, BEACH], [DOG]]);
  await library.review([page(plain)], { reset: ["beach"] });
  await run();
  expect(tagsOn(plain)).toEqual([DOG, BEACH]);
});

test.each([["fewtags"], [false]])(
  "with the root %s, a withdrawn tag that comes back later is still ours",
  async (root) => {
    const { immich, library, assets, run, undo, page } = await immichWorld(2, BOTH);
    await run({ root });
    const written = tagsOn(assets[0]);
    const bringBack = (asset) => immich.readMetadata(Object.assign(asset, { sidecar: written }));
    await library.review([page(assets[0])], { reject: ["beach"] });
    await run({ root });
    await run({ root });
    bringBack(assets[0]);
    const report = await run({ root });
    expect(tagsOn(assets[0])).toEqual([written[0]]);
    expect(report).toMatchObject({ withdrawn: 1, findings: [{ photo: page(assets[0]), returned: ["beach"] }] });

    await undo();
    expect(await library.runs()).toMatchObject([{ files: 0, keywords: 0 }]);
    bringBack(assets[1]);
    expect(await undo()).toMatchObject({ withdrawn: 2, doubtful: 0 });
    expect(assets.flatMap(tagsOn)).toEqual([]);
  },
);

test("without a root, a withdrawn word that the owner may have given since is never taken off", async () => {
  const { immich, assets, run, undo } = await immichWorld(3, BOTH);
  await run({ root: false });
  await undo();
  for (const asset of assets) immich.tag(asset, "beach");
  immich.update(assets[1], { updatedAt: new Date(Date.now() + 30 * 86_400_000).toISOString() });
  // The first time, this cannot be told from Immich's doing. The second time, the owner insists.
  immich.update(assets[2]);
  expect(await undo()).toMatchObject({ withdrawn: 1, doubtful: 1 });
  immich.tag(assets[2], "beach");
  immich.update(assets[2]);
  expect(await undo()).toMatchObject({ withdrawn: 0, doubtful: 2 });
  expect(assets.map(tagsOn)).toEqual([["beach"], ["beach"], ["beach"]]);
});

test("a watch does not put tags back for ever on an asset that cannot keep them", async () => {
  const { immich, library, assets, options } = await immichWorld(1, BOTH);
  const watch = watchImmich(library, { ...options, intervalMs: 1 });
  const added = [];
  for (let look = 0; look < 4; look++) {
    immich.take(READ);
    added.push((await watch.next()).value.added);
    immich.readMetadata(assets[0]);
  }
  expect([added, immich.take(READ)]).toEqual([[2, 2, 2, 0], []]);
  await watch.return();
});

test("assets of one time, which the server lists in no fixed order, are all tagged", async () => {
  const { immich, assets, run } = await immichWorld(7, BOTH);
  for (const asset of assets) asset.fileCreatedAt = assets[0].fileCreatedAt;
  let searches = 0;
  immich.scramble = (all) => (searches++ % 2 ? all.toReversed() : all);
  await run({ pageSize: 2 });
  expect(assets.map(tagsOn)).toEqual(assets.map(() => [DOG, BEACH]));
});
