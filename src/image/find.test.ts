import { symlinkSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { expect, test } from "vitest";
import { scratchFolder } from "../../test/support/files.js";
import { excluder, findPhotos } from "./find.js";

const folderOf = (...names) => scratchFolder(Object.fromEntries(names.map((name) => [name, ""])));

async function found(folder, paths = ["."], skipped = []) {
  const inFolder = (names) => names.map((name) => join(folder, name));
  const photos = [];
  for await (const path of findPhotos(inFolder(paths), { skipped: inFolder(skipped) }))
    photos.push(relative(folder, path));
  return photos.map((path) => path.replaceAll(sep, "/"));
}

test("photos are listed depth first and by name, with those that will be refused", async () => {
  const photos = ["-a [1].JPG", "a/b/c.webp", "a/d.heic", "a/e.CR3", "b.jpg/c.tif", "new\nline.png", "é.avif"];
  expect(await found(folderOf(...photos.toReversed(), "a.xmp", "a.mov", "a.jpg.txt"))).toEqual(photos);
});

test("junk, hidden and skipped folders are passed over, unless they are named", async () => {
  const packages = ["x.lrdata", "Lightroom Library.lrlibrary", "Photos Library.photoslibrary", "x.aplibrary"];
  const junk = [".git", "@eaDir", "#recycle", "System Volume Information", ...packages, "quiet", "drawn"];
  const folder = folderOf("a.jpg", "._a.jpg", "quiet/.nomedia", ...junk.map((name) => `${name}/b.jpg`));
  expect(await found(folder, ["."], ["drawn"])).toEqual(["a.jpg"]);
  expect(await found(folder, junk, ["drawn"])).toEqual(junk.map((name) => `${name}/b.jpg`));
});

test("links are followed, a folder is read once, and a broken link is reported", async () => {
  const folder = folderOf("in/a.jpg", "out/b.jpg");
  for (const [link, target] of Object.entries({ loop: ".", other: "../out", "broken.jpg": "gone" })) {
    symlinkSync(target, join(folder, "in", link));
  }
  expect(await found(folder, ["in", "out"])).toEqual(["in/a.jpg", "in/broken.jpg", "in/other/b.jpg"]);
});

test("a named path is listed whatever it is", async () => {
  expect(await found(folderOf("notes.txt"), ["notes.txt", "missing"])).toEqual(["notes.txt", "missing"]);
});

test.each([
  ["Trip (2019)", "Trip (2019)", "Trip 2019"],
  ["* (1).jpg", "a (1).jpg", "a 1.jpg"],
  ["* \\(1\\).jpg", "a (1).jpg", "a 1.jpg"],
  ["[2019-05] trip/**", "[2019-05] trip/a.jpg", "trip/a.jpg"],
  ["IMG_[0-4].{png,tif}", "img_3.tif", "img_5.tif"],
  ["a|b", "a|b", "b"],
  ["Výlet", "Výlet".normalize("NFD"), "Vylet"],
  ["Výlet".normalize("NFD"), "VÝLET", "Vylet"],
])("the glob %s excludes %s and not %s", (glob, excluded, kept) => {
  expect([excluded, kept].map((name) => excluder([glob])(`/photos/${name}`))).toEqual([true, false]);
});
