import { expect, test } from "vitest";
import { largestDifference } from "../../../test/support/numbers.js";
import { rowsOf, stack } from "../../base/math/matrix.js";
import { dot, range } from "../../base/math/vectors.js";
import { fitPca, project, reduceRows } from "./pca.js";

/** Six points: ±6, ±3 and ±1 along three orthonormal axes, which no coordinate axis follows. */
function star(dim, offset) {
  const axis = (k) => range(dim).map((i) => Math.sqrt(2 / dim) * Math.cos((Math.PI * (i + 0.5) * (k + 1)) / dim));
  return stack([6, -6, 3, -3, 1, -1].map((length, at) => axis(at >> 1).map((value) => offset + length * value)));
}
const gram = (matrix) => rowsOf(matrix).flatMap((a) => rowsOf(matrix).map((b) => dot(a, b)));
const flattened = stack([6, -6, 3, -3, 0, 0].map((length, at) => (at < 2 ? [length, 0] : [0, length])));

test.each([4, 20])("PCA keeps the fewest axes that hold the share, in %i dimensions", async (dim) => {
  const points = star(dim, 2);
  const pca = await fitPca(points, 0.8);
  expect(largestDifference(pca.variances, [12, 3])).toBeLessThan(1e-4);
  expect(largestDifference(gram(await project(pca, points)), gram(flattened))).toBeLessThan(1e-4);
  expect((await fitPca(points, 0.75)).axes.rows).toBe(1);
});

test.each([4, 20])("reducing rows of %i dimensions drops the weakest direction", (dim) => {
  expect(largestDifference(gram(reduceRows(star(dim, 0), 2)), gram(flattened))).toBeLessThan(1e-4);
});
