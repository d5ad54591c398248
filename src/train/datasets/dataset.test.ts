import { truncateSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { failure, SAVED_AS, scratchFolder } from "../../../test/support/files.js";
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

test("spellings of one word are one tag", async () => {
  const tags = ["Hot dog", "hot-dog", "hot_dog", "pet|cat", "Pet > cat", "cat"];
  const dataset = await readDataset(scratchFolder({ "labels.jsonl": JSON.stringify({ image: "a.jpg", tags }) }));
  expect(dataset.tags).toEqual(["Hot dog", "pet|cat", "cat"]);
});

test("a split is chosen by name, and a missing one names the others", async () => {
  const dataset = await readDataset(scratchFolder({ "labels.jsonl": labels }));
  expect(splitOf(dataset, "test")).toMatchObject([{ image: "b.jpg" }]);
  expect(() => splitOf(dataset, "val")).toThrow(failure("INVALID_DATASET", "the splits are: train, test"));
});

test.each([
  ["{", "expected a whole JSON object on each line"],
  ["[]", "the row: "],
  [JSON.stringify({ image: "./b.jpg", tags: [] }), 'this photo is in the "train" split, but also in "test"'],
  [JSON.stringify({ ...rows[1], tags: [" "] }), "a tag is empty"],
  [JSON.stringify({ ...rows[1], tags: ["a\u001bb"] }), 'the tag "a\\u001bb" has a control character'],
  [JSON.stringify({ ...rows[1], tags: ["a".repeat(201)] }), `the tag "${"a".repeat(80)}…" is over the limit of 200`],
  [JSON.stringify({ ...rows[1], tags: "dog" }), "tags: "],
  [JSON.stringify({ ...rows[1], tags: ["wolf"] }), 'the tag "wolf" is not in vocabulary.txt'],
  [JSON.stringify({ ...rows[1], boxes: [{ tag: "dog", box: [0, 0, 64, 48] }] }), "boxes.0.box.2: expected a fraction"],
])("the row %s is refused by its line", async (row, message) => {
  const folder = scratchFolder({ "labels.jsonl": `${labels}\n${row}`, "vocabulary.txt": "dog\ncafé" });
  await expect(readDataset(folder)).rejects.toEqual(failure("INVALID_DATASET", `labels.jsonl, line 4: ${message}`));
});

test("a folder without labels is refused", async () => {
  await expect(readDataset(scratchFolder())).rejects.toEqual(failure("FILE_NOT_FOUND", "labels.jsonl"));
});

test("rows of one photo merge, and tags and splits have one spelling", async () => {
  const lines = [
    { image: "x\\a.jpg", split: "val", tags: ["Red  car"], boxes: [{ tag: "red car", box }] },
    { image: "./x/a.jpg", split: "Dev", tags: ["dog", " red CAR"], boxes: [{ tag: "red car", box }] },
    { image: "b.jpg", tags: ["DOG"] },
  ];
  const folder = scratchFolder({ "mine.jsonl": lines.map((row) => JSON.stringify(row)).join("\n"), "p/b.jpg": "" });
  const dataset = await readDataset(join(folder, "mine.jsonl"), join(folder, "p"));
  expect(dataset.tags).toEqual(["Red car", "dog"]);
  expect(splitOf(dataset, "valid")).toMatchObject([
    { path: join(folder, "p/x/a.jpg"), split: "validation", tags: new Set([0, 1]), boxes: [{ tag: 0, box }] },
  ]);
  expect(splitOf(dataset, "train")).toMatchObject([{ image: "b.jpg", tags: new Set([1]) }]);
});

test("a folder's one file of labels is found among others, and two are refused", async () => {
  const files = { "a.csv": "image,tags\na.jpg,dog", "costs.csv": "item,price\nlens,9", "info.json": "{}" };
  expect((await readDataset(scratchFolder(files))).tags).toEqual(["dog"]);
  await expect(readDataset(scratchFolder({ ...files, "b.tsv": "image\ttags\nb.jpg\tcat" }))).rejects.toEqual(
    failure("INVALID_DATASET", "b.tsv hold labels; give the path of one"),
  );
});

test("a file of another kind, or over the limit, is refused", async () => {
  const folder = scratchFolder({ "a.xlsx": "", "a.csv": "" });
  truncateSync(join(folder, "a.csv"), 501e6);
  await expect(readDataset(join(folder, "a.xlsx"))).rejects.toEqual(failure("INVALID_DATASET", ".csv or .tsv file"));
  await expect(readDataset(join(folder, "a.csv"))).rejects.toEqual(failure("FILE_UNREADABLE", "limit of 500 MB"));
});
