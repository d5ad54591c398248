import { expect, test } from "vitest";
import { seededRandom } from "../../base/math/random.js";
import { mean } from "../../base/math/vectors.js";
import { bootstrapInterval } from "./bootstrap.js";

const shareOfOdd = (photos) => mean(photos.map((photo) => photo % 2));

test("the interval of a proportion is 1.96 standard errors either way", () => {
  const errors = bootstrapInterval(400, shareOfOdd, seededRandom(1), 4000).map((end) => (end - 0.5) / 0.025);
  expect(Math.abs(errors[0] + 1.96)).toBeLessThan(0.15);
  expect(Math.abs(errors[1] - 1.96)).toBeLessThan(0.15);
});

test("a seed fixes the interval", () => {
  const draw = (seed) => bootstrapInterval(999, shareOfOdd, seededRandom(seed));
  expect(draw(1)).toEqual(draw(1));
  expect(draw(1)).not.toEqual(draw(2));
});

test("resamples with no value are left out", () => {
  expect(bootstrapInterval(2, ([first]) => (first ? 7 : NaN), seededRandom(1))).toEqual([7, 7]);
  expect(bootstrapInterval(0, () => NaN, seededRandom(1))).toEqual([NaN, NaN]);
});
