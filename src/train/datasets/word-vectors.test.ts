import { join } from "node:path";
import { expect, test } from "vitest";
import { failure, SAVED_AS, scratchFile, scratchFolder } from "../../../test/support/files.js";
import { readWordVectors } from "./word-vectors.js";

async function read(content, words) {
  const vectors = await readWordVectors(scratchFile("vectors.txt", content), words);
  return vectors.map((vector) => vector && Array.from(vector, (value) => Number(value.toFixed(3))));
}

test.each(SAVED_AS)("reads a file saved with %s", async (_, save) => {
  expect(await read(save("2 2\ndog 3 4\ncafé 0 -2e-1\n"), ["café", "dog"])).toEqual([
    [0, -1],
    [0.6, 0.8],
  ]);
});

test.each([
  ["Apple", [1, 0]],
  ["APPLE", [0, 1]],
  ["Hot Dog", [-1, 0]],
  ["t shirt", [0, -1]],
  ["red apple", [0.447, 0.894]],
  [". . .", [0.6, 0.8]],
  ["red wug", undefined],
  ["zero", undefined],
  ["", undefined],
])("looks up %j", async (word, vector) => {
  const text = "Apple 2 0\napple\t0\t2\nhot_dog -1 0\nt-shirt 0 -1\nred 1,6 1,2\n. . . 3 4\nzero 0 0\napple 1 1";
  expect(await read(text, [word])).toEqual([vector]);
});

test("lines are whole and counted across the pieces of a long file", async () => {
  const text = "é 1 1\r\n".repeat(70_000);
  expect(await read(`${text}dog 3 4`, ["dog"])).toEqual([[0.6, 0.8]]);
  await expect(read(`${text}dog 3`, [])).rejects.toEqual(failure("INVALID_DATASET", "line 70001: "));
});

test.each([
  ["dog 1 2\ncat 1", "line 2: expected 2 numbers after the word, but found 1"],
  ["dog 1 2\ncat 1 2 3", "line 2: expected 2 numbers after the word, but found 3"],
  ["1 3\ndog 1 2", "line 2: expected 3 numbers"],
  ["cat 1 2\ndog nan 2", 'line 2: expected a word and its numbers, but "nan" is not a number'],
  ["My vectors\ndog 1 2", "line 1: expected a word and its numbers"],
  [Buffer.concat([Buffer.from("1 2\ndog "), Buffer.from(Float32Array.of(0.5, -1).buffer)]), "binary word2vec"],
  ["a".repeat(2e6), "line 1: the line is over the limit"],
  ["", "no word vectors"],
])("refuses bad file %#", async (content, message) => {
  await expect(read(content, ["dog"])).rejects.toEqual(failure("INVALID_DATASET", message));
});

test("a missing file is named", async () => {
  await expect(readWordVectors(join(scratchFolder(), "a.txt"), [])).rejects.toEqual(failure("FILE_NOT_FOUND", "a.txt"));
});
