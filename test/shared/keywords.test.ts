import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, join, parse } from "node:path";
import { expect, test } from "vitest";
import { packagePath } from "../../src/base/files.js";
import { readOwnerKeywords } from "../../src/library/keywords/read/owner.js";
import { tagOf } from "../support/catalogue.js";
import {
  APPLICATIONS,
  contentsOf,
  DC,
  hiddenAmong,
  IPTC,
  LR,
  metadataOf,
  scratchLibrary,
  shownBy,
  TL,
  tagsFor,
  tagsIn,
} from "../support/keywords.js";

const FORMATS = packagePath("../shared/data/formats");
const FILES = readFileSync(join(FORMATS, "INDEX.tsv"), "utf8")
  .trim()
  .split("\n")
  .slice(1)
  .map((row) => row.split("\t")[0]);
// Those that cannot be tagged are never written.
const PHOTOS = FILES.filter((file) => !/\.xmp$|truncated|\.raf$/.test(file));
const SIDECARS = FILES.filter((file) => file.startsWith("sidecars/"));
const TAGS = [tagOf("animal|okapi", 0.9, [0.1, 0.2, 0.3, 0.4]), "Výlet lodí"];
const REGIONS = "XMP-iptcExt:ImageRegion";

/** A library of one photo and its sidecars. One of the loose sidecars is given a RAW file. */
async function libraryOf(file, application = "darktable") {
  const library = await scratchLibrary();
  const copy = (from, name = basename(from)) => writeFileSync(library.at(name), readFileSync(join(FORMATS, from)));
  if (SIDECARS.includes(file)) {
    copy(file, /lightroom|capture/.test(application) ? "IMG.xmp" : "IMG.KDC.xmp");
    copy("raw/RAW_KODAK_DC50_é.KDC", "IMG.KDC");
    return { library, photo: await library.tag("IMG.KDC", TAGS) };
  }
  const names = [file, `${file}.xmp`, join(dirname(file), `${parse(file).name}.xmp`)];
  for (const name of names.filter((each) => FILES.includes(each))) copy(name);
  return { library, photo: await library.tag(basename(file), TAGS) };
}

/** What exiv2 finds in each sidecar, which includes the empty lists that ExifTool passes over. */
function byExiv2(folder) {
  // It cannot read the sample in UTF-16.
  const isUtf16 = (path) => /Lightroom 4.1/.test(readFileSync(path, "latin1").replaceAll("\0", ""));
  return readdirSync(folder)
    .map((name) => join(folder, name))
    .filter((path) => path.endsWith(".xmp") && !isUtf16(path))
    .map((path) => execFileSync("exiv2", ["-q", "-PXkv", path], { encoding: "utf8" }).split("\n").sort());
}

async function roundTrip(file, application, embed) {
  const { library, photo } = await libraryOf(file, application);
  const { folder } = library;
  const [bytes, metadata, exiv2] = [contentsOf(folder), await metadataOf(folder), byExiv2(folder)];
  const [seen, shown] = [await tagsFor(application, photo.path), await shownBy(application, photo.path)];

  const { changes } = await library.write(application, { embed, regions: true });
  expect(changes.filter(({ status }) => status === "failed")).toEqual([]);
  const after = await shownBy(application, photo.path);
  expect(hiddenAmong([...shown, "okapi", "Výlet lodí"], after)).toEqual([]);
  const tags = await tagsFor(application, photo.path);
  expect(tags[REGIONS]).toEqual([...(seen[REGIONS] ?? []), expect.objectContaining({ Name: "okapi" })]);
  // A new sidecar names its own toolkit, and has exposure values converted there and back.
  const isKept = ([tag, value]) =>
    ![DC, LR, TL, IPTC, REGIONS].includes(tag) &&
    !/^File:|IPTCDigest|XMPToolkit|exif:.*(Aperture|Speed)Value/.test(tag) &&
    value;
  expect(tags).toMatchObject(Object.fromEntries(Object.entries(seen).filter(isKept)));
  if (!embed) expect(contentsOf(folder)[photo.key] === bytes[photo.key]).toBe(true);
  expect((await library.tag(photo.key, TAGS)).fingerprint).toBe(photo.fingerprint);
  library.catalogue.journal.forgetVisits();
  expect((await library.write(application, { embed, regions: true })).changes).toEqual([]);

  expect(await library.undo()).toMatchObject({ failed: 0 });
  expect(await metadataOf(folder)).toEqual(metadata);
  expect(byExiv2(folder)).toEqual(exiv2);
}

const WITH_KEYWORDS = PHOTOS.filter((file) => file.startsWith("keywords/"));
const OTHERS = PHOTOS.filter((file) => !WITH_KEYWORDS.includes(file));
const CASES = [
  ...WITH_KEYWORDS.flatMap((file) =>
    APPLICATIONS.map((application) => [file, application, application === "lightroom"]),
  ),
  ...SIDECARS.flatMap((file, at) => [at, (at + 3) % 6].map((each) => [file, APPLICATIONS[each], false])),
  ...OTHERS.map((file, at) => [file, APPLICATIONS[1 + (at % 5)], false]),
  ...OTHERS.filter((file) => !/broken|_[1-48]\.jpg|\.(gif|bmp|jxl|KDC|CR3|webp)$/.test(file)).map((file) => [
    file,
    "lightroom",
    true,
  ]),
];

test.each(CASES)("%s for %s, embedding %s, loses nothing and is undone", roundTrip);

test.each([
  ["keywords/IMG_5910.jpg", ["Alvin the Squirrel", "Berkley", "USA", "test"]],
  ["keywords/Chars.jpg", ["æÆøØåÅéÉüÜäÄöÖïÏñÑ", "abcdefghijklmnopqrstuvwxyz"]],
  ["keywords/keywords.jpg", ["cactus", "ever", "lang", "alo", "sonne"]],
  ["keywords/photo.6.embedded_sidecar.jpg", ["People|Marie Curie", "People|Pierre Curie"]],
  ["sidecars/agx-default.xmp", ["Folk"]],
  ["sidecars/159d9172-2a1e-4d95-aef1-b5133549927b.jpg.xmp", ["activities|outdoors"]],
])("the owner's keywords in %s are the same before and after a write", async (file, keywords) => {
  const { library, photo } = await libraryOf(file);
  const read = async () => (await readOwnerKeywords(library.catalogue, photo)).map((path) => path.join("|"));
  expect(await read()).toEqual(keywords);
  await library.write("digikam");
  expect((await read()).sort()).toEqual(keywords.toSorted());
});

test("a new sidecar holds the photo's faces, dates and caption, and exiv2 reads our keywords from it", async () => {
  const { library, photo } = await libraryOf("keywords/Chars.jpg");
  await library.write("digikam");
  const [embedded, sidecar] = [await tagsIn(photo.path), await tagsIn(`${photo.path}.xmp`)];
  expect(sidecar["XMP-mwg-rs:RegionInfo"].RegionList).toEqual(embedded["XMP-mwg-rs:RegionInfo"].RegionList);
  expect(sidecar["XMP-photoshop:City"]).toBe("Jönköping");
  expect(byExiv2(library.folder)[0].join("\n")).toMatch(
    /Xmp.digiKam.TagsList .*fewtags\/animal\/okapi, fewtags\/Výlet lodí/,
  );
});

test("a photo without its end marker is not rewritten", async () => {
  const { library } = await libraryOf("damaged/broken.jpg");
  const before = contentsOf(library.folder);
  const { changes } = await library.write("lightroom", { embed: true });
  expect(changes).toMatchObject([{ status: "failed", error: { code: "INVALID_METADATA" } }]);
  expect(contentsOf(library.folder)).toEqual(before);
});
