import { expect, test } from "vitest";
import { largestDifference } from "../../../test/support/numbers.js";
import { dot } from "../../base/math/vectors.js";
import { minimise } from "./lbfgs.js";

test("a valley 1,000 times steeper one way than another takes few steps", async () => {
  const [curvatures, lowest] = [
    [0.1, 1, 10, 100],
    [1, -2, 3, -4],
  ];
  const valley = async (point) => {
    const offsets = point.map((value, i) => value - lowest[i]);
    const gradient = offsets.map((offset, i) => curvatures[i] * offset);
    return { value: dot(offsets, gradient) / 2, gradient };
  };
  expect(largestDifference(await minimise(valley, new Float32Array(4), 40), lowest)).toBeLessThan(1e-3);
});
