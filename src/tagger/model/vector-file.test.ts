import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { largestDifference, matrixOf, unitRows } from "../../../test/support/numbers.js";
import { scratch } from "../../../test/support/workspace.js";
import { rowOf } from "../../base/math/vectors.js";
import { findVectorFile, readVectors, writeVectorFile } from "./vector-file.js";

const [cat, dog, cow] = unitRows(1, 3, 32);
const embed = async (senses) => matrixOf(senses.map(([word]) => ({ cat, dog, cow })[word]));

async function written(words, ...rest) {
  const path = join(scratch(), "vectors.safetensors");
  const senses = words.map((word) => [word]);
  await writeVectorFile(path, "tower", senses, ...rest);
  return findVectorFile(path, "tower");
}

test.each([[["cat"]], [["cat", "dog", "cow"]]])("%j come back to within 8 bits, for their own tower", async (words) => {
  const file = await written(words, embed);
  expect(largestDifference(readVectors(file), await embed(words.map((word) => [word])))).toBeLessThan(0.005);
  expect(await findVectorFile(file.path, "another tower")).toBeUndefined();
});

test("a rewrite embeds only the new senses, and keeps the others bit for bit", async () => {
  const [earlier, counted] = [await written(["cat", "dog"], embed), vi.fn(embed)];
  const vectors = readVectors(await written(["dog", "cow"], counted, earlier));
  expect(counted.mock.calls).toEqual([[[["cow"]]]]);
  expect(rowOf(vectors, 0, 32)).toEqual(rowOf(readVectors(earlier), 1, 32));
  expect(largestDifference(rowOf(vectors, 1, 32), cow)).toBeLessThan(0.005);
});
