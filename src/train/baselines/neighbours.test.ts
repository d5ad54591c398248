import { expect, test } from "vitest";
import { largestDifference, unitRows } from "../../../test/support/numbers.js";
import { stack } from "../../base/math/matrix.js";
import { dot, rankDescending } from "../../base/math/vectors.js";
import { neighbourGraph } from "./neighbours.js";

test("the graph is that of sorting every cosine, symmetrised and normalised", async () => {
  const points = unitRows(1, 300, 8);
  const directed = points.map((a, from) => {
    const cosines = points.map((b, to) => (to === from ? 0 : dot(a, b)));
    const nearest = rankDescending(cosines).slice(0, 4);
    return cosines.map((cosine, to) => (nearest.includes(to) ? cosine ** 3 : 0));
  });
  const weights = directed.map((row, i) => row.map((weight, j) => weight + directed[j][i]));
  const degrees = weights.map((row) => row.reduce((a, b) => a + b));
  const expected = weights.flatMap((row, i) => row.map((weight, j) => weight / Math.sqrt(degrees[i] * degrees[j])));
  const found = expected.map(() => 0);
  for (const { from, to, weight } of await neighbourGraph(stack(points), 4, 3)) {
    found[300 * from + to] += weight;
    found[300 * to + from] += weight;
  }
  expect(largestDifference(found, expected)).toBeLessThan(1e-5);
});

test("points with nothing in common are not joined", async () => {
  expect(
    await neighbourGraph(
      stack([
        [1, 0],
        [0, 1],
        [0, 0],
      ]),
      2,
    ),
  ).toEqual([]);
});
