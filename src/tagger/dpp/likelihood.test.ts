import { describe, expect, test } from "vitest";
import { largestDifference } from "../../../test/support/numbers.js";
import { numericGradient, subsetsOf, volumeOf } from "../../../test/support/subsets.js";
import { gaussians, seededRandom } from "../../base/math/random.js";
import { dot, range, rowOf } from "../../base/math/vectors.js";
import { likelihood, marginals } from "./likelihood.js";

const TAGS = 7;
const LABELS = new Set([5, 0, 3]);
const MILD = [0.3, -1, 2, -2.5, 0, 1.2, -0.4];

describe.each([
  ["a diagonal and factors", 3, 0.2, MILD],
  ["factors alone", 4, 0, MILD],
  ["a diagonal alone", 0, 0.5, MILD],
  ["logits from -30 to 30", 3, 0.05, [-30, 30, 30, 12, 30, 29, -18]],
  ["more factors than tags", 16, 0.05, [30, -30, 30, -30, 0, 30, 25]],
])("%s", (_, rank, least, given) => {
  const random = seededRandom(rank);
  const diagonal = Float32Array.from(range(TAGS), () => least * (1 + random()));
  const kernel = { rank, factors: gaussians(random, TAGS * rank, 0.6), diagonal };
  const logits = Float64Array.from(given);
  const row = (tag) => rowOf(kernel.factors, tag, rank);
  const similarity = (a, b) => dot(row(a), row(b)) + (a === b ? diagonal[a] : 0);
  const volume = (set) => volumeOf(set, given.map(Math.exp), similarity);
  const total = (sets) => sets.reduce((sum, set) => sum + volume(set), 0);
  const subsets = subsetsOf(TAGS);

  test("the loss and the marginals equal sums over all subsets", () => {
    for (const set of [[], [2], [...LABELS]]) {
      const loss = -Math.log(volume(set) / total(subsets));
      expect(likelihood(kernel, logits, new Set(set), true).loss).toBeCloseTo(loss, 8);
      const constant = Math.log(volumeOf(set, Array(TAGS).fill(1), similarity));
      expect(likelihood(kernel, logits, new Set(set), false).loss).toBeCloseTo(loss + constant, 8);
    }
    for (const [tag, marginal] of marginals(kernel, logits).entries()) {
      expect(marginal / (total(subsets.filter((set) => set.includes(tag))) / total(subsets))).toBeCloseTo(1, 8);
    }
  });

  test("every gradient equals finite differences", async () => {
    const loss = () => likelihood(kernel, logits, LABELS, true).loss;
    const { logitGradient, factorGradient, diagonalGradient } = likelihood(kernel, logits, LABELS, true);
    expect(largestDifference(logitGradient, await numericGradient(logits, loss))).toBeLessThan(1e-6);
    expect(largestDifference(factorGradient, await numericGradient(kernel.factors, loss, 1e-5))).toBeLessThan(1e-5);
    expect(largestDifference(diagonalGradient, await numericGradient(diagonal, loss, 1e-6))).toBeLessThan(1e-5);
    expect(likelihood(kernel, logits, LABELS, false)).toEqual({ loss: expect.any(Number), logitGradient });
  });
});
