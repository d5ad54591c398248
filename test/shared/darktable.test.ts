import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tagOf } from "../support/catalogue.js";
import { importing, startDarktable } from "../support/darktable.js";
import { DESCRIBED } from "../support/described.js";
import { scratchFolder } from "../support/files.js";
import { DC, edit, LR, scratchLibrary, tagsIn } from "../support/keywords.js";

const each = (shown, take) => Object.fromEntries(Object.entries(shown).map(([name, image]) => [name, take(image)]));
const keywordsIn = (darktable) => each(darktable.shown(), ({ keywords }) => keywords);
const restIn = (darktable) => each(darktable.shown(), ({ keywords, ...rest }) => rest);
const attaching = (keyword, image) => `dt.tags.attach(dt.tags.create("${keyword}"), ${image})`;

test("darktable saves its own state over our sidecars and makes a duplicate; the next write mends both", async () => {
  const { add, at, write, undo, catalogue } = await scratchLibrary();
  const darktable = await startDarktable();
  const photo = await add("a.jpg", ["animal|dog", "beach", "cat"], { [DC]: ["Holiday"] });
  await add("b.jpg", ["bus"]);
  await edit(at("b.xmp"), `-${DC}=Wales`, "-XMP-xmp:Rating=4");
  const importFolder = importing([at("a.jpg"), at("b.jpg")]);
  await darktable.run(importFolder);
  catalogue.verdicts.decide(photo.fingerprint, "accept", tagOf("Pets|Rex"));
  catalogue.verdicts.decide(photo.fingerprint, "reject", tagOf("cat"));
  const verdicts = catalogue.tags.corrections();
  expect(verdicts).toHaveLength(2);
  expect(await write("darktable")).toMatchObject({ failed: 0 });
  expect((await tagsIn(at("a.jpg.xmp")))[LR]).toContain("fewtags|Pets|Rex");

  await darktable.run(`
    image("a.jpg").rating = 5
    ${attaching("Places|Brno", 'image("a.jpg")')}
    ${attaching("Crop", 'image("a.jpg"):duplicate()')}
    image("b.jpg").rating = 2`);
  const owners = {
    "a.jpg": ["Holiday", "Places|Brno"],
    "a.jpg 1": ["Crop", "Holiday", "Places|Brno"],
    "b.jpg": ["Wales"],
  };
  expect(keywordsIn(darktable)).toEqual(owners);
  for (const name of ["a.jpg.xmp", "a_01.jpg.xmp", "b.jpg.xmp"])
    expect(JSON.stringify(await tagsIn(at(name)))).not.toContain("fewtags");
  const rest = restIn(darktable);

  const report = await write("darktable");
  expect(report).toMatchObject({ updated: 3, failed: 0, rejected: 0 });
  expect(report.advice.join()).toContain("add the folder to its library again");
  await darktable.run(importFolder);
  const ours = ["fewtags|Pets|Rex", "fewtags|animal|dog", "fewtags|beach"];
  expect(keywordsIn(darktable)).toEqual({
    "a.jpg": [...owners["a.jpg"], ...ours],
    "a.jpg 1": [...owners["a.jpg 1"], ...ours],
    "b.jpg": ["Wales", "fewtags|bus"],
  });
  expect(restIn(darktable)).toEqual(rest);
  // Importing saved every sidecar once more.
  expect(await write("darktable")).toMatchObject({ changes: [], rejected: 0 });

  expect(await undo()).toMatchObject({ failed: 0 });
  await darktable.run(importFolder);
  expect([keywordsIn(darktable), restIn(darktable), catalogue.tags.corrections()]).toEqual([owners, rest, verdicts]);
});

test("darktable knows only an earlier write, and saves that over a later one", async () => {
  const { add, at, write, catalogue } = await scratchLibrary();
  const darktable = await startDarktable();
  const { fingerprint } = await add("a.jpg", ["dog", "beach", "cat"], { [DC]: ["Holiday"] });
  await write("darktable");
  await darktable.run(importing([at("a.jpg")]));
  catalogue.verdicts.decide(fingerprint, "accept", tagOf("Pets|Rex"));
  catalogue.verdicts.decide(fingerprint, "reject", tagOf("cat"));
  const verdicts = catalogue.tags.corrections();
  await write("darktable");
  await darktable.run(`image("a.jpg").rating = 5; image("a.jpg"):duplicate()`);
  expect((await tagsIn(at("a.jpg.xmp")))[LR]).toContain("fewtags|cat");

  await write("darktable");
  await darktable.run(importing([at("a.jpg")]));
  const keywords = ["Holiday", "fewtags|Pets|Rex", "fewtags|beach", "fewtags|dog"];
  expect(keywordsIn(darktable)).toEqual({ "a.jpg": keywords, "a.jpg 1": keywords });
  expect(catalogue.tags.corrections()).toEqual(verdicts);

  // A removal that the owner does mean still counts.
  await darktable.run(`dt.tags.detach(dt.tags.find("fewtags|beach"), image("a.jpg"))`);
  expect(await write("darktable")).toMatchObject({ rejected: 1 });
  expect((await tagsIn(at("a_01.jpg.xmp")))[LR]).not.toContain("fewtags|beach");
});

test("a new sidecar changes nothing that darktable shows but keywords", async () => {
  const { add, at, write, folder } = await scratchLibrary();
  const names = [...Object.keys(DESCRIBED), "lightroom.jpg"];
  for (const name of names) await add(name, ["dog"], DESCRIBED[name]);
  await edit(at("lightroom.xmp"), `-${DC}=Rex`, "-XMP-xmp:Rating=4", "-XMP-xmp:Label=Red", "-XMP-dc:Title=Pier");
  const imported = async () => {
    const [darktable, copy] = [await startDarktable(), scratchFolder()];
    cpSync(folder, copy, { recursive: true, preserveTimestamps: true });
    await darktable.run(importing(names.map((name) => join(copy, name))));
    // Version 4.2 passes over Exif's description, which later ones read, and would forget if a sidecar lacked it.
    const isExifs = (text, name) => text === `3 ${DESCRIBED[name]?.["IFD0:ImageDescription"]}`;
    const shown = darktable.shown();
    return names.map((name) => ({
      name,
      ...shown[name],
      texts: shown[name].texts.filter((text) => !isExifs(text, name)),
    }));
  };
  const before = await imported();
  expect(before.at(-1)).toMatchObject({ rating: 4, labels: [0], keywords: ["Rex"] });
  await write("darktable");
  expect(await imported()).toEqual(before.map((image) => ({ ...image, keywords: [...image.keywords, "fewtags|dog"] })));
});
