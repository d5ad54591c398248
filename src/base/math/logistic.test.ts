import { expect, test } from "vitest";
import { fitLogistic } from "./logistic.js";
import { range, sigmoid } from "./vectors.js";

const group = (features, trues, offset) => range(10).map((at) => ({ features, isTrue: at < trues, offset }));

test.each([0, 3, -12])("with an offset of %i, it finds the log-odds of two groups", (offset) => {
  const [base, gap] = fitLogistic([...group([1, 0], 2, offset), ...group([1, 1], 9, offset)], 1e-9);
  expect(base + offset).toBeCloseTo(Math.log(2 / 8), 5);
  expect(base + gap + offset).toBeCloseTo(Math.log(9), 5);
});

test("on separable examples the ridge balances the loss's slope", () => {
  const [weight] = fitLogistic([...group([1], 10), ...group([-1], 0)], 0.5);
  expect(0.5 * weight).toBeCloseTo(20 * sigmoid(-weight), 6);
});
