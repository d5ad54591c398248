import { join } from "node:path";
import { expect, test } from "vitest";
import { failure, SAVED_AS, scratchFolder } from "../../test/support/files.js";
import { readDataset, splitOf } from "./dataset.js";

const box = [0.1, 0.2, 0.3, 0.4];
const rows = [
  { image: "a.jpg", split: "train", tags: ["dog", "cafe\u0301", "dog"], boxes: [{ tag: "dog", box }], licence: "" },
  { image: "b.jpg", split: " Test", tags: [], boxes: null, captions: ["A wall."] },
];
const labels = rows.map((row) => `${JSON.stringify(row)}\n`).join("");

test.each(SAVED_AS)("reads files saved with %s", async (_, save) => {
  const folder = scratchFolder({ "labels.jsonl": save(labels), "vocabulary.txt": save("cat\ncafé\ncat\ndog\n") });
  const photo = (image, split) => ({ image, path: join(folder, image), split, boxes: [], captions: [] });
  expect(await readDataset(folder)).toEqual({
    tags: ["cat", "café", "dog"],
    photos: [
      { ...photo("a.jpg", "train"), tags: new Set([2, 1]), boxes: [{ tag: 2, box }] },
      { ...photo("b.jpg", "test"), tags: new Set(), captions: ["A wall."] },
    ],
  });
});

test("without vocabulary.txt, tags come in the order they are met", async () => {
  expect((await readDataset(scratchFolder({ "labels.jsonl": labels }))).tags).toEqual(["dog", "café"]);
});

test("a split is chosen by name, and a missing one names the others", async () => {
  const dataset = await readDataset(scratchFolder({ "labels.jsonl": labels }));
  expect(splitOf(dataset, "test")).toMatchObject([{ image: "b.jpg" }]);
  expect(() => splitOf(dataset, "val")).toThrow(failure("INVALID_DATASET", "the splits are: train, test"));
});

test.each([
  ["{", ""],
  ["[]", "the row: "],
  [JSON.stringify({ ...rows[1], tags: "dog" }), "tags: "],
  [JSON.stringify({ ...rows[1], tags: ["Dog"] }), 'the tag "Dog" is not in vocabulary.txt'],
  [JSON.stringify({ ...rows[1], boxes: [{ tag: "dog", box: [0, 0, 64, 48] }] }), "boxes.0.box.2: expected a fraction"],
])("the row %s is refused by its line", async (row, message) => {
  const folder = scratchFolder({ "labels.jsonl": `${labels}\n${row}`, "vocabulary.txt": "dog\ncafé" });
  await expect(readDataset(folder)).rejects.toEqual(failure("INVALID_DATASET", `labels.jsonl, line 4: ${message}`));
});

test("a folder without labels is refused", async () => {
  await expect(readDataset(scratchFolder())).rejects.toEqual(failure("FILE_NOT_FOUND", "labels.jsonl"));
});
