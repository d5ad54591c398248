import { expect, test } from "vitest";
import { gaussians, seededRandom } from "../../base/math/random.js";
import { range, sigmoid } from "../../base/math/vectors.js";
import { calibrate } from "./calibrate.js";

test.each([
  [true, 2, -1],
  [false, 2, -1],
  [false, 200, -30],
])("with areLogOdds %s, it recovers a scale of %i and a shift of %i", (areLogOdds, scale, shift) => {
  const random = seededRandom(1);
  const logits = range(1000).map(() => Array.from(gaussians(random, 8, 2)));
  const truth = logits.map((row) => new Set(range(8).filter((tag) => random() < sigmoid(row[tag]))));
  const scores = logits.map((row) => row.map((logit) => (logit - shift) / scale));
  const { calibration, minConfidence } = calibrate(scores, truth, areLogOdds);
  expect(calibration[0] / scale).toBeCloseTo(1, 1);
  expect(calibration[1] / shift).toBeCloseTo(1, 1);
  expect(minConfidence).toSatisfy((least) => least > 0 && least <= 0.5);
});

test("one photo leaves log-odds nearly as they are", () => {
  expect(calibrate([[2, -2]], [new Set([0])], true).calibration).toEqual([expect.closeTo(1, 0), expect.closeTo(0, 0)]);
});

test.each([
  ["no photo", []],
  ["equal scores", [[3, 3]]],
  ["reversed scores", [[-40, 40]]],
])("%s still give a rising calibration", (_, scores) => {
  for (const areLogOdds of [true, false]) {
    const { calibration, minConfidence } = calibrate(
      scores,
      scores.map(() => new Set([0])),
      areLogOdds,
    );
    expect([...calibration, minConfidence].every(Number.isFinite)).toBe(true);
    expect(calibration[0]).toBeGreaterThan(0);
  }
});
