import { expect, test } from "vitest";
import { failure, scratchFolder } from "../../../test/support/files.js";
import { readDataset } from "./dataset.js";

async function read(files) {
  const { tags, photos } = await readDataset(scratchFolder(files));
  return photos.map((photo) => [photo.image, photo.split, ...[...photo.tags].map((tag) => tags[tag])]);
}

test("copies are one photo, and train may be a tag", async () => {
  expect(await read({ "bus/a.jpg": "A", "bus/2020/b.jpg": "B", "train/c.jpg": "A", "bus/notes.txt": "" })).toEqual([
    ["bus/2020/b.jpg", "train", "bus"],
    ["bus/a.jpg", "train", "bus", "train"],
  ]);
});

test("folders name the splits", async () => {
  expect(await read({ "test/Dog/a.jpg": "A", "train/dog/a.jpg": "B", "val/train/a.jpg": "C" })).toEqual([
    ["test/Dog/a.jpg", "test", "Dog"],
    ["train/dog/a.jpg", "train", "Dog"],
    ["val/train/a.jpg", "validation", "train"],
  ]);
});

test.each([
  [{ "test/dog/a.jpg": "A", "train/cat/b.jpg": "A" }, 'b.jpg: this photo is in the "train" split, but also in "test"'],
  [{ "dog/a.jpg": "A", "b.jpg": "B" }, "b.jpg: this photo is in no tag's folder"],
  [{ "train/a.jpg": "A", "test/b.jpg": "B" }, "in no tag's folder"],
  [{ "images/a.jpg": "A" }, 'all the photos are in one folder, "images"'],
])("refuses %j", async (files, message) => {
  await expect(read(files)).rejects.toEqual(failure("INVALID_DATASET", message));
});
