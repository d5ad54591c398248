import { expect, test } from "vitest";
import { Adam, copyOf, updateMovingAverage } from "./adam.js";

const tensor = (...values) => ({ data: Float32Array.from(values), shape: [values.length] });

test("two steps are those worked by hand, up to the warm-up that all weights share", () => {
  const weights = { steady: tensor(0), turning: tensor(0, 0), idle: tensor(5) };
  const adam = new Adam(weights, (name) => (name === "steady" ? 0.1 : 0.2));
  // A constant gradient moves its weight by the whole rate.
  const stepOf = (turning) => {
    const before = copyOf(weights);
    adam.step({ steady: tensor(3), turning });
    const rate = before.steady.data[0] - weights.steady.data[0];
    return Array.from(weights.turning.data, (value, i) => (value - before.turning.data[i]) / (2 * rate));
  };
  expect(stepOf(tensor(1, -50))).toEqual([-1, 1].map((move) => expect.closeTo(move, 4)));
  // m̂ = (0.09 g₁ + 0.1 g₂) / 0.19 and v̂ = (0.000999 g₁² + 0.001 g₂²) / 0.001999.
  expect(stepOf(tensor(-2, 0))).toEqual([0.3661, 0.67006].map((move) => expect.closeTo(move, 4)));
  expect(weights.idle).toEqual(tensor(5));

  for (let step = 0; step < 500; step++) adam.step({ steady: tensor(3) });
  const [before] = weights.steady.data;
  adam.step({ steady: tensor(3) });
  expect(before - weights.steady.data[0]).toBeCloseTo(0.1, 3);
});

test("updateMovingAverage moves only the named averages", () => {
  const averages = { a: tensor(0, 4), b: tensor(1) };
  updateMovingAverage(averages, { a: tensor(4, 0), b: tensor(9) }, ["a"], 0.25);
  expect(averages).toEqual({ a: tensor(1, 3), b: tensor(1) });
});
