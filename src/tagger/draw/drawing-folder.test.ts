import { readdirSync, readFileSync } from "node:fs";
import { join, normalize } from "node:path";
import { expect, test } from "vitest";
import { flatPicture } from "../../../test/support/pictures.js";
import { scratch } from "../../../test/support/workspace.js";
import { DrawingFolder } from "./drawing-folder.js";

const photo = await flatPicture(16, 1).jpeg().toBuffer();
const photosNamed = (names) => scratch(Object.fromEntries(names.map((name) => [name, photo])));
const drawingsIn = (folder) => readdirSync(folder, { recursive: true }).filter((name) => name.endsWith(".jpg"));

async function drawAll(source, roots, names, target) {
  const paths = roots.map((root) => join(source, root));
  const drawings = await DrawingFolder.open(target, paths);
  for (const name of names) await drawings.save(join(source, name), []);
}

test.each([
  ["are nested as below a folder", ["."], ["a.png", "trip/a.jpg"], ["a.jpg", "trip/a.jpg"]],
  ["of single files are not", ["x/a.jpg", "y/b.jpg"], ["x/a.jpg", "y/b.jpg"], ["a.jpg", "b.jpg"]],
  ["whose names clash in any case get numbers", ["."], ["a.jpg", "a.png", "A.gif"], ["A-3.jpg", "a-2.jpg", "a.jpg"]],
])("drawings %s, and a second run replaces them", async (_, roots, names, expected) => {
  const [source, target] = [photosNamed(names), join(scratch(), "new")];
  await drawAll(source, roots, names, target);
  await drawAll(source, roots, names, target);
  expect(drawingsIn(target).sort()).toEqual(expected.map(normalize));
});

test("a file that is not a drawing is never replaced", async () => {
  const folder = scratch({ "a.jpg": photo, "a-2.jpg": "notes" });
  await drawAll(folder, ["."], ["a.jpg"], folder);
  expect(drawingsIn(folder).sort()).toEqual(["a-2.jpg", "a-3.jpg", "a.jpg"]);
  expect([readFileSync(join(folder, "a.jpg")), readFileSync(join(folder, "a-2.jpg"), "utf8")]).toEqual([
    photo,
    "notes",
  ]);
});

test("a folder that cannot be made is named at the start", async () => {
  await expect(DrawingFolder.open(join(scratch({ file: "" }), "file"), [])).rejects.toMatchObject({
    code: "FILE_UNWRITABLE",
  });
});
