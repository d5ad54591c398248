import { expect, test } from "vitest";
import { cosine, dot, largestMagnitude, mean, meanRow, normalise, rankDescending, rowOf, sigmoid } from "./vectors.js";

test("sums and angles match values worked by hand", () => {
  expect(dot([1, 2, 3], [4, -5, 6])).toBe(12);
  expect(cosine([3, 4], [8, 6])).toBeCloseTo(0.96, 12);
  expect(mean([1, 2, 6])).toBe(3);
  expect(largestMagnitude([2, -7, 5])).toBe(7);
  expect([...meanRow(Float32Array.of(1, 2, 3, 4, 8, 0), 2)]).toEqual([4, 2]);
  expect([-1000, 0, Math.log(3), 1000].map(sigmoid)).toEqual([0, 0.5, expect.closeTo(0.75, 12), 1]);
});

test("zero and empty vectors give 0, not NaN", () => {
  expect([cosine([0, 0], [1, 2]), mean([]), ...normalise(new Float32Array(2))]).toEqual([0, 0, 0, 0]);
});

test("a row is normalised in place", () => {
  const matrix = Float32Array.of(1, 1, 3, -4);
  normalise(rowOf(matrix, 1, 2));
  expect(matrix).toEqual(Float32Array.of(1, 1, 0.6, -0.8));
});

test("ranking keeps ties in order, infinite ones too", () => {
  expect(rankDescending([-Infinity, 2, 10, 2, -Infinity])).toEqual([2, 1, 3, 0, 4]);
  expect(rankDescending([1, 2, 10, 2], [3, 0, 1])).toEqual([3, 1, 0]);
});
