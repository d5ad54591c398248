import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { expect, test } from "vitest";
import { tagOf } from "../../../test/support/catalogue.js";
import { assigning, DC, edit, LR, metadataOf, scratchLibrary, TL, tagsIn } from "../../../test/support/keywords.js";
import { readOwnerKeywords } from "./read/owner.js";

const MICROSOFT = "XMP-microsoft:LastKeywordXMP";
const CATALOG_SETS = "XMP-mediapro:CatalogSets";
const ACDSEE = "XMP-acdsee:Categories";

const category = (name, assigned, ...inside) => `<Category Assigned="${assigned}">${name}${inside.join("")}</Category>`;
const categories = (...inside) => `<Categories>${inside.join("")}</Categories>`;
const listIn = async (path, tag) => (await tagsIn(path))[tag];

test.each(["darktable", "digikam"])("with only IMG.xmp, %s gets the name that it reads again", async (application) => {
  const { add, at, write, undo, folder } = await scratchLibrary();
  await add("a.NEF", ["dog"], { "XMP-xmp:Rating": [1] });
  await edit(at("a.xmp"), `-${LR}=Pets|Rex`, "-XMP-xmp:Rating=4", "-XMP-xmp:Label=Red");
  const before = await metadataOf(folder);
  await write(application);
  const expected = { [LR]: ["Pets|Rex", "fewtags|dog"], "XMP-xmp:Rating": "4", "XMP-xmp:Label": "Red" };
  expect([await tagsIn(at("a.NEF.xmp")), await tagsIn(at("a.xmp"))]).toMatchObject([expected, expected]);
  await undo();
  expect(await metadataOf(folder)).toEqual(before);
});

test("each of darktable's duplicates gets our keywords and keeps its own; a photo named like one is none", async () => {
  const { add, at, write, undo, folder, catalogue, rejected } = await scratchLibrary();
  const { fingerprint } = await add("a.jpg", ["dog", "beach"]);
  await add("a_02.jpg", ["cat"]);
  const owners = { "a.jpg.xmp": "V0", "a_01.jpg.xmp": "V1", "a_100.jpg.xmp": "Dog", "a_0001.jpg.xmp": "Other" };
  for (const [name, word] of Object.entries(owners)) await edit(at(name), `-${DC}=${word}`);
  const before = await metadataOf(folder);
  const words = async () =>
    Object.fromEntries(
      Object.entries(await metadataOf(folder)).flatMap(([name, tags]) => (tags[DC] ? [[name, tags[DC].join()]] : [])),
    );
  await write("darktable");
  expect(await words()).toEqual({
    "a.jpg.xmp": "V0,dog,beach",
    "a_01.jpg.xmp": "V1,dog,beach",
    "a_100.jpg.xmp": "Dog,beach",
    "a_02.jpg.xmp": "cat",
    "a_0001.jpg.xmp": "Other",
  });
  catalogue.verdicts.decide(fingerprint, "reject", tagOf("beach"));
  await write("darktable");
  expect(JSON.stringify(await words())).not.toContain("beach");
  await undo();
  expect([await metadataOf(folder), rejected()]).toEqual([before, ["beach"]]);
});

test("a duplicate that was made before some of our keywords rejects none, and a deleted original stays deleted", async () => {
  const { add, at, write, undo, folder, rejected } = await scratchLibrary();
  await add("a.jpg", ["dog", "beach"]);
  await write("darktable");
  await edit(at("a_01.jpg.xmp"), ...assigning({ [DC]: ["dog", "Crop"], [LR]: ["fewtags|dog", "Crop"] }));
  await write("darktable");
  expect([await listIn(at("a_01.jpg.xmp"), LR), rejected()]).toEqual([["fewtags|dog", "Crop", "fewtags|beach"], []]);
  rmSync(at("a.jpg.xmp"));
  await write("darktable");
  expect(readdirSync(folder)).toEqual(["a.jpg", "a_01.jpg.xmp"]);
  await undo();
  expect(await listIn(at("a_01.jpg.xmp"), LR)).toEqual(["Crop"]);
});

test("digiKam's compatible names are written on request, and each run that needs a step says which", async () => {
  const { add, at, write, undo, folder } = await scratchLibrary();
  await add("a.jpg", ["dog"]);
  expect((await write("digikam", { dryRun: true })).advice).toEqual([]);
  expect((await write("digikam")).advice.join()).toMatch(/Read from sidecar files.*--for digikam-compatible/);
  expect((await write("digikam")).advice).toEqual([]);
  // The file needs no change, but this application has not been told to read it.
  expect(await write("darktable")).toMatchObject({
    changes: [],
    advice: [expect.stringContaining("again"), expect.any(String)],
  });
  await undo();
  await write("digikam-compatible");
  expect([readdirSync(folder), await listIn(at("a.xmp"), TL)]).toEqual([["a.jpg", "a.xmp"], ["fewtags/dog"]]);
});

test("PhotoPrism gets dc:subject as a sequence, which later writes keep and Exiv2 reads", async () => {
  const { add, at, tag, write } = await scratchLibrary();
  for (const name of ["new.jpg", "old.jpg"]) await add(name, ["dog"], { [DC]: ["Rex"] });
  await edit(at("old.jpg.xmp"), `-${DC}=Rex`);
  const sequence = (name) =>
    /<dc:subject>\s*<rdf:Seq>(.*?)<\/rdf:Seq>/s.exec(readFileSync(at(name), "utf8"))?.[1].match(/(?<=<rdf:li>)\w+/g);
  await write("photoprism");
  expect([sequence("new.jpg.xmp"), sequence("old.jpg.xmp")]).toEqual([
    ["Rex", "dog"],
    ["Rex", "dog"],
  ]);
  await tag("old.jpg", ["cat"]);
  await write("darktable");
  expect(sequence("old.jpg.xmp")).toEqual(["Rex", "cat"]);
  expect(execFileSync("exiv2", ["-K", "Xmp.dc.subject", "-PXv", at("old.jpg.xmp")], { encoding: "utf8" })).toBe(
    "Rex, cat\n",
  );
});

test.each([
  [
    ACDSEE,
    [categories(category("Trip", 0, category("Wales", 1), category("R&D", 1)), category("Ann", 1))],
    ["Trip/Wales", "Trip/R&D", "Ann"],
  ],
  ["XMP-acdsee:Keywords", ["Trip|Wales", "Ann"], ["Trip/Wales", "Ann"]],
  [MICROSOFT, ["Trip/Wales", "2024"], ["Trip/Wales", "2024"]],
  [CATALOG_SETS, ["Trip|Wales"], ["Trip/Wales"]],
  ["XMP-expressionmedia:CatalogSets", ["Trip|Wales"], ["Trip/Wales"]],
  ["XMP-pdf:Keywords", ["Wales, Ann"], ["Wales", "Ann"]],
])("keywords in %s are carried over, and are the owner's", async (field, values, expected) => {
  const { add, at, write, undo, folder, catalogue } = await scratchLibrary();
  const photo = await add("a.jpg", ["dog", "wales"], { [field]: values });
  const before = await metadataOf(folder);
  for (const [embed, name] of [
    [false, "a.jpg.xmp"],
    [true, "a.jpg"],
  ]) {
    await write("digikam", { embed });
    expect(await listIn(at(name), TL)).toEqual([...expected, "fewtags/dog"]);
    expect((await readOwnerKeywords(catalogue, photo)).map((path) => path.join("/"))).toEqual(expected);
    await undo();
    expect(await metadataOf(folder)).toEqual(before);
  }
});

test.each(["fewtags", false])(
  "ours under root %s stay ours when digiKam repeats them in its other fields",
  async (root) => {
    const { add, at, write, undo, catalogue, rejected } = await scratchLibrary();
    const photo = await add("a.jpg", ["animal|dog", "beach"], { [LR]: ["animal|Rex"] });
    await write("digikam", { root });
    const paths = await listIn(at("a.jpg.xmp"), TL);
    const [rex, dog, beach] = ["Rex", "dog", "beach"].map((name) => category(name, 1));
    const tree = root
      ? categories(category("animal", 0, rex), category(root, 0, category("animal", 0, dog), beach))
      : categories(category("animal", 0, rex, dog), beach);
    const sets = paths.map((path) => path.replaceAll("/", "|"));
    await edit(at("a.jpg.xmp"), ...assigning({ [MICROSOFT]: paths, [CATALOG_SETS]: sets, [ACDSEE]: [tree] }));
    expect([(await write("digikam", { root })).changes, rejected()]).toEqual([[], []]);
    expect(await readOwnerKeywords(catalogue, photo)).toEqual([["animal", "Rex"]]);
    await undo({ tag: ["dog"] });
    expect(JSON.stringify(await tagsIn(at("a.jpg.xmp")))).not.toContain("dog");
    await undo();
    expect(await tagsIn(at("a.jpg.xmp"))).toMatchObject({
      [MICROSOFT]: ["animal/Rex"],
      [CATALOG_SETS]: ["animal|Rex"],
      [ACDSEE]: categories(category("animal", 0, rex)),
    });
  },
);

// Each application shows a slash in a keyword of hierarchicalSubject as its own stand-in.
test.each([
  ["immich", "Music/AC|DC", "24|7"],
  ["digikam", "Music/AC\\DC", "24\\7"],
])("AC/DC stays one keyword for %s", async (application, nested, flat) => {
  const { add, at, write, undo, folder, catalogue } = await scratchLibrary();
  const photo = await add("a.jpg", ["dog"], { [DC]: ["AC/DC", "24/7"], [LR]: ["Music|AC/DC"] });
  await write(application);
  await write("darktable");
  expect(await tagsIn(at("a.jpg.xmp"))).toMatchObject({
    [DC]: ["AC/DC", "24/7", "dog"],
    [LR]: ["Music|AC/DC", "24/7", "fewtags|dog"],
    [TL]: [nested, flat, "fewtags/dog"],
  });
  expect(await readOwnerKeywords(catalogue, photo)).toEqual([["Music", "AC/DC"], ["24/7"]]);
  await undo();
  expect(readdirSync(folder)).toEqual(["a.jpg"]);
});

test("a keyword with a slash that Immich saved keeps its spelling there, and is one keyword elsewhere", async () => {
  const { add, at, write } = await scratchLibrary();
  await add("a.jpg", ["dog"]);
  await edit(at("a.jpg.xmp"), `-${TL}=Music/AC|DC`);
  await write("digikam");
  expect(await tagsIn(at("a.jpg.xmp"))).toMatchObject({
    [LR]: ["Music|AC/DC", "fewtags|dog"],
    [TL]: ["Music/AC|DC", "fewtags/dog"],
  });
});

test("a copy of AC/DC that release 0.1 split is mended, and undone", async () => {
  const { add, at, write, undo, folder, catalogue } = await scratchLibrary();
  const { fingerprint } = await add("a.jpg", ["dog"], { [LR]: ["Music|AC/DC"] });
  await write("immich");
  await edit(at("a.jpg.xmp"), ...assigning({ [TL]: ["Music/AC/DC", "fewtags/dog"] }));
  const [entry] = catalogue.journal.of(fingerprint);
  const { steps, inherited, copied, ...record } = entry.record;
  catalogue.journal.save({ ...entry, record: { ...record, copied: { ...copied, tagsList: ["Music/AC/DC"] } } });
  await write("immich");
  expect(await listIn(at("a.jpg.xmp"), TL)).toEqual(["Music/AC|DC", "fewtags/dog"]);
  await undo();
  expect(readdirSync(folder)).toEqual(["a.jpg"]);
});
