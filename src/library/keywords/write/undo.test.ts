import { copyFileSync, existsSync, readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { failure } from "../../../../test/support/files.js";
import {
  APPLICATIONS,
  assigning,
  contentsOf,
  DC,
  edit,
  hiddenAmong,
  IPTC,
  LR,
  scratchLibrary,
  shownBy,
  TL,
  tagsIn,
} from "../../../../test/support/keywords.js";
import { readOwnerKeywords } from "../read/owner.js";
import { undoKeywords } from "./undo.js";

const WORDS = ["2024", "1.10", "true", "Gulls, Terns, and Skimmers", "R&D <draft>", "Výlet", "Dog", "AC/DC", "=1+1"];
const some = (values) => fc.oneof(fc.constant([]), fc.uniqueArray(values, { minLength: 1, maxLength: 3 }));
const word = fc.constantFrom(...WORDS);
const paths = (separator) => some(fc.array(word, { minLength: 1, maxLength: 2 }).map((path) => path.join(separator)));
const xmp = { [DC]: some(word), [LR]: paths("|"), [TL]: paths("/") };
const setting = fc.record({
  name: fc.constantFrom("a.jpg", "a.NEF"),
  embed: fc.boolean(),
  root: fc.constantFrom(undefined, false),
  embedded: fc.record({ ...xmp, [IPTC]: some(word) }),
  long: fc.option(fc.record(xmp), { freq: 2 }),
  stem: fc.option(fc.record(xmp), { freq: 2 }),
  tags: fc.subarray(["animal|dog", "beach", "food|čaj"], { minLength: 1 }),
});

test.each(APPLICATIONS)(
  "%s shows all that it showed, and ours; undo restores every file",
  async (application) => {
    const property = fc.asyncProperty(setting, async ({ name, embed, root, embedded, long, stem, tags }) => {
      const { add, at, write, undo, folder, catalogue } = await scratchLibrary();
      const { path } = await add(name, tags, embedded);
      for (const [sidecar, fields] of Object.entries({ [`${name}.xmp`]: long, "a.xmp": stem }))
        if (fields) await edit(at(sidecar), "-XMP-crs:Exposure2012=0.5", ...assigning(fields));
      const [bytes, shown] = [contentsOf(folder), await shownBy(application, path)];

      const { failed, added, changes } = await write(application, { embed, root });
      expect(failed).toBe(0);
      const after = await shownBy(application, path);
      expect(hiddenAmong(shown, after)).toEqual([]);
      const theirs = [embedded, long, stem].flatMap((fields) => Object.values(fields ?? {}).flat());
      const ours = tags
        .map((tag) => tag.split("|").at(-1))
        .filter((tag) => tag !== "dog" || !/Dog/.test(theirs.join()));
      if (changes[0]?.status !== "skipped") {
        expect(added > 0).toBe(ours.length > 0);
        expect(hiddenAmong(ours, after)).toEqual([]);
      }
      if (added > 0 && application !== "photoprism")
        expect(
          hiddenAmong(
            theirs.map((keyword) => keyword.replaceAll("|", "/")),
            after,
          ),
        ).toEqual([]);
      if (!embed) expect(contentsOf(folder)[name]).toBe(bytes[name]);
      catalogue.journal.forgetVisits();
      expect(await write(application, { embed, root })).toMatchObject({ created: 0, updated: 0, rejected: 0 });

      await undo();
      expect(contentsOf(folder)).toEqual(bytes);
      expect([...catalogue.journal.all()]).toEqual([]);
    });
    const numRuns = Number(process.env.FEWTAGS_PROPERTY_RUNS ?? 8);
    await fc.assert(property, { seed: APPLICATIONS.indexOf(application), numRuns, endOnFailure: true });
  },
  600_000,
);

test("--tag and --run narrow it, and the owner's keywords stay in view until the last of ours goes", async () => {
  const { add, at, tag, write, undo, folder, catalogue, rejected } = await scratchLibrary();
  await add("a.jpg", ["animal|dog", "beach"], { [DC]: ["Rex"] });
  const before = contentsOf(folder);
  await write("darktable");
  await tag("a.jpg", ["animal|dog", "beach", "sand"]);
  const { run } = await write("darktable");
  expect(catalogue.journal.summaries()).toMatchObject([
    { for: "darktable", files: 1, keywords: 2 },
    { id: run, keywords: 1 },
  ]);
  const state = () => [contentsOf(folder), catalogue.database.revision];
  const written = state();
  expect(await undo({ dryRun: true })).toMatchObject({ withdrawn: 3, deleted: 1 });
  expect(state()).toEqual(written);
  await undo({ run });
  await undo({ tag: ["Dog"] });
  expect(await shownBy("darktable", at("a.jpg"))).toEqual(["Rex", "fewtags/beach"]);
  await undo();
  expect([contentsOf(folder), rejected()]).toEqual([before, []]);
  expect(await write("darktable")).toMatchObject({ added: 3 });
  await expect(undo({ run: "none" })).rejects.toEqual(failure("INVALID_OPTION", "no run"));
  await expect(undoKeywords(catalogue, [at("none")])).rejects.toEqual(failure("FILE_NOT_FOUND"));
});

test.each([
  ["adds a keyword", [`-${LR}+=New`, `-${DC}+=New`], ["New", "Rex", "Sea"]],
  ["adds a flat keyword only", [`-${DC}+=New`], ["New", "Rex", "Sea"]],
  ["deletes one of theirs", [`-${LR}-=Sea`, `-${DC}-=Sea`], ["Rex"]],
  ["rates the photo", ["-XMP-xmp:Rating=5"], ["Rex", "Sea"]],
  ["saves with our parents as flat words", [`-${DC}+=fewtags`, `-${DC}+=animal`, "-XMP-xmp:Rating=1"], ["Rex", "Sea"]],
  ["types our parent as their own word", [`-${DC}+=animal`], ["Rex", "Sea", "animal"]],
])("after the owner %s, our sidecar stays, with only their keywords", async (_, edits, kept) => {
  const { add, at, write, undo } = await scratchLibrary();
  await add("a.jpg", ["animal|dog"], { [DC]: ["Rex", "Sea"] });
  await write("darktable");
  await edit(at("a.jpg.xmp"), ...edits);
  expect(await undo()).toMatchObject({ updated: 1, deleted: 0, withdrawn: 1 });
  expect(await shownBy("darktable", at("a.jpg"))).toEqual(kept);
  expect((await tagsIn(at("a.jpg.xmp")))[DC].toSorted()).toEqual(kept);
});

test.each([false, true])("darktable's import of our flat words is ours too; written again: %s", async (again) => {
  const { add, at, write, undo, catalogue, rejected } = await scratchLibrary();
  const photo = await add("a.jpg", ["animal|dog"]);
  await edit(at("a.xmp"), `-${DC}=Rex`);
  await write("capture-one");
  // As darktable 4.2 saves it after importing a.xmp.
  const bag = (tag, words) => `<${tag}><rdf:Bag><rdf:li>${words.join("</rdf:li><rdf:li>")}</rdf:li></rdf:Bag></${tag}>`;
  writeFileSync(
    at("a.jpg.xmp"),
    `<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
     <rdf:Description rdf:about="" xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:darktable="http://darktable.sf.net/"
       xmlns:lr="http://ns.adobe.com/lightroom/1.0/" darktable:xmp_version="5">
     ${bag("dc:subject", ["Rex", "animal", "dog", "fewtags"])}
     ${bag("lr:hierarchicalSubject", ["Rex", "dog", "fewtags|animal|dog"])}
     </rdf:Description></rdf:RDF></x:xmpmeta>`,
  );
  expect(await readOwnerKeywords(catalogue, photo)).toEqual([["Rex"]]);
  if (again) {
    await write("darktable");
    expect(await shownBy("darktable", photo.path)).toEqual(["Rex", "fewtags/animal/dog"]);
  }
  await undo();
  expect([await tagsIn(at("a.jpg.xmp")), rejected()]).toMatchObject([{ [DC]: ["Rex"], [LR]: ["Rex"] }, []]);
});

test("a copy that has become the only one is kept", async () => {
  const { add, at, write, undo } = await scratchLibrary();
  await add("a.jpg", ["dog"], { [DC]: ["Rex"] });
  await write("darktable");
  await edit(at("a.jpg"), "-XMP:all=");
  await undo();
  expect(await shownBy("darktable", at("a.jpg"))).toEqual(["Rex"]);
});

test("it follows photos that were forgotten, renamed, copied or parted from their sidecars", async () => {
  const { add, at, write, undo, forget, folder, catalogue } = await scratchLibrary();
  const names = ["copied", "deleted", "parted", "renamed"];
  for (const name of names) await add(`${name}.jpg`, ["dog"], { [DC]: ["Rex"] });
  await write("darktable");
  for (const name of names) forget(`${name}.jpg`);
  catalogue.pictures.sweep(0);
  for (const end of ["jpg", "jpg.xmp"]) {
    copyFileSync(at(`copied.${end}`), at(`twin.${end}`));
    renameSync(at(`renamed.${end}`), at(`new.${end}`));
  }
  rmSync(at("deleted.jpg"));
  renameSync(at("parted.jpg"), at("alone.jpg"));
  expect(await undo()).toMatchObject({ deleted: 5, failed: 0 });
  expect(readdirSync(folder)).toEqual(["alone.jpg", "copied.jpg", "new.jpg", "twin.jpg"]);
});

test("photos that swap names keep their own records, and a removal meanwhile is noticed", async () => {
  const { add, at, tag, write, undo, rejected, folder } = await scratchLibrary();
  await add("1.jpg", ["dog", "beach", "sand"]);
  await add("2.jpg", ["dog", "snow"]);
  await write("darktable");
  for (const end of ["jpg", "jpg.xmp"])
    for (const [from, to] of ["13", "21", "32"]) renameSync(at(`${from}.${end}`), at(`${to}.${end}`));
  await tag("1.jpg", ["dog", "snow"]);
  await tag("2.jpg", ["dog", "beach", "sand"]);
  await edit(at("2.jpg.xmp"), `-${LR}-=fewtags|sand`);
  expect(await write("darktable")).toMatchObject({ added: 0, withdrawn: 1 });
  await undo();
  expect([rejected(), readdirSync(folder)]).toEqual([["sand"], ["1.jpg", "2.jpg"]]);
});

test("a duplicate's own keywords are not taken for ours, nor its lack of ours for a removal", async () => {
  const { add, at, tag, write, undo, forget, rejected } = await scratchLibrary();
  await add("a.jpg", ["animal|dog", "beach"]);
  copyFileSync(at("a.jpg"), at("b.jpg"));
  copyFileSync(at("a.jpg"), at("c.jpg"));
  await edit(at("b.jpg.xmp"), `-${LR}=animal|dog`);
  await edit(at("c.jpg.xmp"), `-${LR}=Rex`);
  await write("darktable", { root: false });
  await undo({ tag: ["dog"] });
  expect(await shownBy("darktable", at("b.jpg"))).toEqual(["animal/dog"]);
  for (const name of ["a.jpg", "a.jpg.xmp"]) rmSync(at(name));
  forget("a.jpg");
  await tag("c.jpg", ["animal|dog", "beach"]);
  expect(await write("darktable")).toMatchObject({ added: 2 });
  expect([rejected(), existsSync(at("a.jpg.xmp"))]).toEqual([[], false]);
});
