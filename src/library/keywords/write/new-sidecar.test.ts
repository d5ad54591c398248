import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { DESCRIBED } from "../../../../test/support/described.js";
import { shownByImmich } from "../../../../test/support/immich-reader.js";
import { edit, scratchLibrary, tagsIn } from "../../../../test/support/keywords.js";
import { digestOfRest, readMetadata } from "../../../base/exif/metadata.js";

test("a new sidecar changes nothing that Immich shows but tags", async () => {
  const { add, at, write } = await scratchLibrary();
  for (const [name, tags] of Object.entries(DESCRIBED)) await add(name, ["dog"], tags);
  const shown = async () => {
    const all = {};
    for (const name of Object.keys(DESCRIBED)) all[name] = await shownByImmich(at(name));
    return all;
  };
  const before = await shown();
  expect(before["zone-by-place.jpg"]).toMatchObject({ taken: "2019-07-01T03:00:00.000Z", zone: "Asia/Tokyo" });
  expect(await write("immich")).toMatchObject({ created: Object.keys(DESCRIBED).length, failed: 0 });
  expect(await shown()).toEqual(before);
});

test("digiKam, which then ignores the photo's XMP and drops these from Exif and IPTC, finds them in it", async () => {
  const { add, at, write } = await scratchLibrary();
  const names = ["comment.jpg", "iptc-texts.jpg", "date-in-xmp.png", "place-in-xmp.jpg"];
  for (const name of names) await add(name, ["dog"], DESCRIBED[name]);
  await write("digikam");
  // It reads a sidecar as Exiv2 maps that back to Exif and IPTC.
  const read = (name) => execFileSync("exiv2", ["-q", "-PEIXkv", at(`${name}.xmp`)], { encoding: "utf8" });
  expect(names.map(read)).toEqual([
    expect.stringMatching(/Exif.Photo.UserComment .*A pier/),
    expect.stringMatching(/^(?=.*Iptc.Application2.Writer +Ann)(?=.*Iptc.Application2.Urgency +2)/s),
    expect.stringMatching(/Xmp.photoshop.DateCreated +2019-07-01T12:00/),
    expect.stringMatching(/Xmp.exif.GPSLatitude +35,40.8/),
  ]);
});

test("a sidecar that a twin reads too does not turn it", async () => {
  const { add, at, write } = await scratchLibrary();
  await add("a.NEF", ["dog"], { "IFD0:Orientation": [6] });
  await add("a.jpg", []);
  await write("lightroom");
  const tags = await tagsIn(at("a.xmp"));
  expect([tags["XMP-dc:Subject"], tags["XMP-tiff:Orientation"]]).toEqual([["dog"], undefined]);
});

test("the next write takes the date out of an untouched sidecar that release 0.1 made", async () => {
  const { add, at, write, undo, catalogue } = await scratchLibrary();
  const { path, fingerprint } = await add("a.jpg", ["dog"], DESCRIBED["zone-by-place.jpg"]);
  const before = await shownByImmich(path);
  await write("immich");
  await edit(at("a.jpg.xmp"), "-XMP-exif:DateTimeOriginal=2019:07:01 12:00:00");
  const [entry] = catalogue.journal.of(fingerprint);
  const { seedRules, readers, seed, ...record } = entry.record;
  const digest = digestOfRest(await readMetadata(at("a.jpg.xmp"), true));
  catalogue.journal.save({ ...entry, record: { ...record, seed: { ...seed, digest } } });
  expect(await shownByImmich(path)).not.toEqual(before);
  expect(await write("immich")).toMatchObject({ updated: 1, added: 0 });
  expect(await shownByImmich(path)).toEqual(before);
  expect(await undo()).toMatchObject({ deleted: 1 });
});
