import { copyFileSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { tagOf } from "../../../../test/support/catalogue.js";
import { failure } from "../../../../test/support/files.js";
import {
  assigning,
  contentsOf,
  DC,
  edit,
  IPTC,
  LR,
  scratchLibrary,
  shownBy,
  TL,
} from "../../../../test/support/keywords.js";
import { noticeRemovals, readOwnerKeywords } from "./owner.js";

const read = async (catalogue, photo) =>
  (await readOwnerKeywords(catalogue, photo)).map((path) => path.join(">")).sort();

test.each([
  [{ [DC]: ["Rex"] }, ["Rex"]],
  [{ [DC]: ["Pets", "rex", "1.10"], [LR]: ["Pets|Rex"], [TL]: ["Places/Brno"] }, ["1.10", "Pets>Rex", "Places>Brno"]],
  [{ [DC]: ["AC/DC"], [TL]: ["AC/DC"] }, ["AC/DC"]],
  [{ [DC]: ["darktable", "format", "cr2", "Folk"], [LR]: ["darktable|format|cr2"] }, ["Folk"]],
  [{ [DC]: ["fewtags", "animal", "cat", "Mine"], [LR]: ["fewtags|animal|cat"] }, ["Mine"]],
  [{ [DC]: ["fewtags", "animal", "dog", "Mine"] }, ["Mine"]],
  [{ XPKeywords: ["a, b;c"] }, ["a, b", "c"]],
  [{ XPKeywords: ["a,b"] }, ["a", "b"]],
  [{ XPKeywords: ["a, b"], [DC]: ["a, b"] }, ["a, b"]],
  // The second is UTF-8 that is not declared.
  [{ [IPTC]: ["café", "VÃ½let"] }, ["Výlet", "café"]],
])("the owner's keywords in %j", async (embedded, keywords) => {
  const { add, catalogue } = await scratchLibrary();
  expect(await read(catalogue, await add("a.jpg", ["animal|dog"], embedded))).toEqual(keywords);
});

test.each(["AI", false])("ours under root %s are left out, in copies and as derived too", async (root) => {
  const { add, at, tag, write, catalogue } = await scratchLibrary();
  const photo = await add("a.jpg", ["animal|dog", "beach"], { [DC]: ["Rex"] });
  await edit(at("a.xmp"), `-${LR}=Places|Brno`);
  await write("digikam", { root, embed: true });
  await edit(at("a.xmp"), `-${DC}+=animal`, ...(root ? [`-${DC}+=${root}`] : []));
  copyFileSync(at("a.jpg"), at("b.jpg"));
  for (const each of [photo, await tag("b.jpg", [])])
    expect(await read(catalogue, each)).toEqual(["Places>Brno", "Rex"]);
});

test("long keywords in many scripts arrive whole, and an unreadable sidecar is not an empty one", async () => {
  const { add, at, catalogue } = await scratchLibrary();
  const photo = await add("a.jpg", []);
  const words = Array.from({ length: 40 }, (_, index) => `${index + 10}${"犬".repeat(2000)}`);
  await edit(at("a.xmp"), ...assigning({ [DC]: words }));
  expect(await read(catalogue, photo)).toEqual(words);
  writeFileSync(at("a.xmp"), "notes");
  await expect(read(catalogue, photo)).rejects.toEqual(failure("INVALID_METADATA"));
});

test("a removal is noticed once, without a write, and the owner may take it back", async () => {
  const { add, at, write, photos, catalogue, folder, rejected } = await scratchLibrary();
  const { fingerprint } = await add("a.jpg", ["dog", "beach"]);
  await write("darktable");
  await edit(at("a.jpg.xmp"), `-${LR}-=fewtags|dog`);
  const before = contentsOf(folder);
  expect([await noticeRemovals(catalogue, photos()), rejected(), contentsOf(folder)]).toMatchObject([
    [{ rejected: ["dog"] }],
    ["dog"],
    before,
  ]);
  catalogue.verdicts.decide(fingerprint, "accept", tagOf("dog"));
  expect(await noticeRemovals(catalogue, photos())).toEqual([]);
  await write("darktable");
  expect(await shownBy("darktable", at("a.jpg"))).toEqual(["fewtags/beach", "fewtags/dog"]);
});
