import fc from "fast-check";
import { expect, test } from "vitest";
import { unitRows } from "../../../test/support/numbers.js";
import { dot, range } from "../../base/math/vectors.js";
import { selectGreedily } from "./greedy.js";

/** By Laplace's expansion. */
function determinant([top, ...rest]) {
  if (!top) return 1;
  const minor = (column) => determinant(rest.map((row) => row.toSpliced(column, 1)));
  return top.reduce((sum, value, column) => sum + (-1) ** column * value * minor(column), 0);
}

function bruteForce({ quality, similarity, excludes, limit, minGain }) {
  const volume = (set) =>
    determinant(set.map((a) => set.map((b) => Math.sqrt(quality[a] * quality[b]) * similarity(a, b))));
  const steps = [];
  while (steps.length < limit) {
    const picked = steps.map(({ item }) => item);
    const [best] = range(quality.length)
      .filter((item) => picked.every((other) => other !== item && !excludes(other, item)))
      .map((item) => ({ item, gain: volume([...picked, item]) / volume(picked) }))
      .sort((a, b) => b.gain - a.gain);
    if (!best || best.gain <= minGain) break;
    steps.push(best);
  }
  return steps;
}

const problems = fc
  .record({
    seed: fc.nat(),
    items: fc.nat(8),
    rank: fc.integer({ min: 1, max: 8 }),
    groups: fc.integer({ min: 2, max: 9 }),
    limit: fc.nat(5),
    minGain: fc.constantFrom(0.01, 0.3, 1),
  })
  .map(({ seed, items, rank, groups, ...bounds }) => {
    const vectors = unitRows(seed, items, rank);
    return {
      quality: unitRows(seed + 1, items, 9).map(([x]) => Math.exp(3 * x)),
      similarity: (a, b) => (a === b ? 1 : dot(vectors[a], vectors[b])),
      excludes: (a, b) => a % groups === b % groups,
      ...bounds,
    };
  });

test("each step takes the allowed item that multiplies the determinant most, until none is worth it", () => {
  const agrees = (problem) => {
    const { picked, gains } = selectGreedily(problem);
    const expected = bruteForce(problem).map(({ item, gain }) => [item, expect.closeTo(gain, 6)]);
    expect(picked.map((item) => [item, gains[item]])).toEqual(expected);
  };
  fc.assert(fc.property(problems, agrees), { seed: 1, numRuns: 300 });
});

test("an item that was ruled out names the first pick that excludes it", () => {
  const agrees = (problem) => {
    const { picked, excludedBy } = selectGreedily(problem);
    for (const item of problem.quality.keys()) {
      expect(excludedBy.get(item)).toBe(picked.find((pick) => pick !== item && problem.excludes(pick, item)));
    }
  };
  fc.assert(fc.property(problems, agrees), { seed: 2 });
});

test("a duplicate is never picked, however good, and a tie goes to the earlier item", () => {
  const problem = { quality: [1e9, 1e9, 1e-9], similarity: (a, b) => Number(a + b === 1), excludes: () => false };
  expect(selectGreedily({ ...problem, limit: 3, minGain: 0 }).picked).toEqual([0, 2]);
});
