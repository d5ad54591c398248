import { expect, test } from "vitest";
import { failure, SAVED_AS, scratchFile } from "../../../test/support/files.js";
import { readPredictions } from "./predictions.js";

const photos = ["test/a.jpg", "test/b.jpg", "train/b.jpg"].map((image) => ({ image, path: `/set/${image}` }));
const dataset = { tags: ["dog", "café", "red car"], photos };
const lines = (...rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join("");

async function read(content) {
  const result = await readPredictions(scratchFile("output", content), dataset, photos.slice(0, 2));
  return { ...result, scores: result.scores.map((scores) => [...scores]) };
}

test.each(SAVED_AS)("reads the tag command's output saved with %s", async (_, save) => {
  const tags = [
    { id: "dog", name: "Hund", confidence: 0.5 },
    { id: "sky", name: "Himmel", confidence: 0.9 },
    { id: "coffee shop", name: "Café", confidence: 0.75 },
  ];
  const text = lines(
    { path: "/set/test/b.jpg", status: "failed", error: {} },
    { path: "/set/test/a.jpg", status: "ok", tags, scores: { dog: 0.5, "red car": 0.25, sea: 0.1 } },
  );
  expect(await read(save(text))).toEqual({
    lists: [[0, 1], []],
    scores: [
      [0.5, 0.75, 0.25],
      [0, 0, 0],
    ],
    unscored: 0,
    unknownTags: ["Himmel"],
    missingPhotos: 1,
  });
});

test.each([
  [lines({ image: "a.jpg", tags: ["Red Car", "dog", "dog"] }), [0.5, 0, 1]],
  [lines({ image: "a.jpg", tags: ["red car", "dog"], scores: [-1, -2] }), [-2, -5, -1]],
  ["image,tags\nC:\\photos\\a.jpg,red car|dog", [0.5, 0, 1]],
  ["Results\nimage;tag;confidence\na.jpg;dog;0,25\na.jpg;red car;75%", [0.25, 0, 0.75]],
  ["image,tags,scores\na.jpg,dog|red car,0.25|0.75", [0.25, 0, 0.75]],
  ["image,red car,café,dog\na.jpg,1,0,1", [0.5, 0, 1]],
])("ranks and scores %j", async (text, scores) => {
  const result = await read(text);
  expect([result.lists[0], result.scores[0]]).toEqual([[2, 0], scores]);
});

test("tags that are paths are found as the tag command prints them", async () => {
  const paths = { tags: ["animal|bat", "sport > bat", "animal > dog"], photos };
  const tags = ["sport|bat", "dog", "bat"].map((id) => ({ id, name: id.replace("sport|", "") }));
  const file = scratchFile("output", lines({ image: "a.jpg", tags }));
  expect((await readPredictions(file, paths, photos.slice(0, 1))).lists).toEqual([[1, 2, 0]]);
});

test("the best fitting row counts, and another split's row never does", async () => {
  const text = "image,tags\n/old/train/b.jpg,dog\n/old/test/a.jpg,café\n/old/spare/a.jpg,dog";
  expect(await read(text)).toMatchObject({ lists: [[1], []], missingPhotos: 1 });
});

test.each([
  ["image,tags\nb.jpg,dog", 'line 2: "b.jpg" may be /set/test/b.jpg or /set/train/b.jpg'],
  ["image,tags\nx/a.jpg,dog\ny/a.jpg,dog", 'line 3: both "x/a.jpg" and "y/a.jpg"'],
  ["image,tags\nz.jpg,dog", "no row names any of the photos"],
  ["image,tag,score\na.jpg,dog,NaN", "line 2: expected a score"],
  ["image,tag,score\na.jpg,dog,1\na.jpg,café,", 'line 3: the tag "café" has no score'],
  [lines({ image: "a.jpg", tags: ["dog"], scores: [1, 2] }), "line 1: scores: expected one for each"],
  [lines({ image: "a.jpg" }), "line 1: tags: expected a list"],
])("refuses %j", async (text, message) => {
  await expect(read(text)).rejects.toEqual(failure("INVALID_DATASET", message));
});
