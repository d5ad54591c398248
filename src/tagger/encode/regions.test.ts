import fc from "fast-check";
import { expect, test } from "vitest";
import { matrixOf, unitRows } from "../../../test/support/numbers.js";
import { dot, meanRow, range } from "../../base/math/vectors.js";
import { findRegions, masksOf } from "./regions.js";

const affinityOf = (features) => matrixOf(features.map((a) => features.map((b) => dot(a, b))));

/** Ward's method from its definition: try every pair of touching regions, and measure the scatter anew. */
function bruteForce(features, grid, count) {
  const scatter = (region) => {
    const mean = meanRow(matrixOf(region.map((patch) => features[patch])), features[0].length);
    const offsets = region.flatMap((patch) => [...features[patch]].map((value, i) => value - mean[i]));
    return dot(offsets, offsets);
  };
  const touch = (p, q) =>
    Math.abs((p % grid) - (q % grid)) + Math.abs(Math.floor(p / grid) - Math.floor(q / grid)) === 1;
  let regions = range(grid * grid).map((patch) => [patch]);
  while (regions.length > count) {
    const [{ a, b }] = regions
      .flatMap((a, index) => regions.slice(index + 1).map((b) => ({ a, b })))
      .filter(({ a, b }) => a.some((p) => b.some((q) => touch(p, q))))
      .map(({ a, b }) => ({ a, b, cost: scatter([...a, ...b]) - scatter(a) - scatter(b) }))
      .sort((x, y) => x.cost - y.cost);
    regions = regions.filter((region) => region !== b).map((region) => (region === a ? [...a, ...b] : region));
  }
  return range(grid * grid).map((patch) => regions.findIndex((region) => region.includes(patch)));
}

test("regions are those of Ward's method on the grid, numbered in reading order", () => {
  const agrees = (seed, grid, pick) => {
    const [features, count] = [unitRows(seed, grid * grid, 5), 1 + (pick % (grid * grid))];
    expect([...findRegions(affinityOf(features), grid, count)]).toEqual(bruteForce(features, grid, count));
  };
  fc.assert(fc.property(fc.nat(), fc.integer({ min: 1, max: 5 }), fc.nat(), agrees), { seed: 1, numRuns: 40 });
});

test("patches that are all alike still give the number of regions asked for", () => {
  expect(new Set(findRegions(new Float32Array(196 * 196).fill(1), 14, 63))).toEqual(new Set(range(63)));
});

test("masks are the whole photo, then each region", () => {
  const rows = ["1111", "1010", "0101"].map((row) => [...row].map(Number));
  expect(masksOf(Uint8Array.of(0, 1, 0, 1), 2)).toEqual(matrixOf(rows));
});
