import { join } from "node:path";
import { expect, test } from "vitest";
import { failure, SAVED_AS, scratchFile, scratchFolder } from "../../../test/support/files.js";
import { readDataset } from "./dataset.js";

const annotation = { image_id: 1, category_id: 7, bbox: [20, 10, 100, 50] };
const coco = {
  images: [
    { id: 1, file_name: "a.jpg", width: 200, height: "100" },
    { id: 2, file_name: "b.jpg" },
  ],
  annotations: [
    annotation,
    { image_id: "1", category_id: 7, bbox: [-20, 50, 70, 60] },
    { image_id: 1, category_id: 9, bbox: [] },
  ],
  categories: [
    { id: 3, name: "cat" },
    { id: 7, name: "dog" },
    { id: 9, name: "café" },
  ],
};
const text = JSON.stringify(coco, null, 1);

test.each(SAVED_AS)("reads a file saved with %s", async (_, save) => {
  const boxes = [
    { tag: 1, box: [0.1, 0.1, 0.5, 0.5] },
    { tag: 1, box: [0, 0.5, 0.25, 0.5] },
  ];
  expect(await readDataset(scratchFile("coco.json", save(text)))).toMatchObject({
    tags: ["cat", "dog", "café"],
    photos: [
      { image: "a.jpg", split: "train", tags: new Set([1, 2]), boxes },
      { image: "b.jpg", tags: new Set(), boxes: [] },
    ],
  });
});

test.each([
  ["_annotations.coco.json", "a.jpg"],
  ["coco.json", "images/a.jpg"],
  ["annotations/instances_val2017.json", "val2017/a.jpg"],
  ["annotations/instances_val2017.json", "images/val2017/a.jpg"],
  ["annotations/instances_default.json", "images/a.jpg"],
])("%s finds %s", async (file, photo) => {
  const folder = scratchFolder({ [file]: text, [photo]: "", "other/c.jpg": "" });
  const first = async (...paths) => (await readDataset(...paths.map((path) => join(folder, path)))).photos[0].path;
  expect(await first(file)).toBe(join(folder, photo));
  expect(await first(".")).toBe(join(folder, photo));
  expect(await first(file, "other")).toBe(join(folder, "other/a.jpg"));
});

const changed = (change) => JSON.stringify({ ...coco, annotations: [{ ...annotation, ...change }] });

test.each([
  ['{\n"images": [],\n}', "line 3: this is not valid JSON"],
  ["[]", "expected a COCO object"],
  ['{"images": [], "annotations": []}', "categories: expected a list"],
  [JSON.stringify({ ...coco, images: [coco.images[0], coco.images[0]] }), "images[1]: the id 1 is used twice"],
  [changed({ image_id: 5 }), "annotations[0]: no image has the id 5"],
  [changed({ category_id: 5 }), "no category has the id 5"],
  [changed({ image_id: 2 }), "no width and height"],
  [changed({ bbox: [1, 2, 3] }), "expected [x, y, width, height]"],
  [changed({ bbox: [300, 0, 5, 5] }), "lies outside"],
])("refuses bad file %#", async (content, message) => {
  await expect(readDataset(scratchFile("coco.json", content))).rejects.toEqual(failure("INVALID_DATASET", message));
});
