import fc from "fast-check";
import { expect, test } from "vitest";
import { linearAxis, logAxis } from "./axis.js";

const labelsOf = ({ ticks }) => ticks.map(({ label }) => label).join(" ");

test("ticks are round", () => {
  expect(labelsOf(linearAxis([0.1, 0.7]))).toBe("0.1 0.2 0.3 0.4 0.5 0.6 0.7");
  expect(labelsOf(linearAxis([-1, 1], true))).toBe("-1 0 1");
  expect(labelsOf(logAxis([1, 4, 8, 64]))).toBe("1 4 8 64");
  expect(labelsOf(logAxis([0.1, 0.11, 10]))).toBe("0.1 0.2 0.5 1 2 5 10");
});

test.each([linearAxis, logAxis])("any values lie inside an axis with a few distinct ticks (%#)", (axisOf) => {
  const property = fc.property(fc.array(fc.integer({ min: 1, max: 999 })), fc.nat(8), (counts, digits) => {
    const values = counts.map((count) => count / 10 ** digits);
    const { ticks, shareOf } = axisOf(values);
    expect(values.map(shareOf).every((share) => share > 0 && share < 1)).toBe(true);
    expect(new Set(ticks.map(({ label }) => label)).size).toBe(ticks.length);
    expect(ticks.length).toBeLessThan(13);
  });
  fc.assert(property, { seed: 1 });
});
