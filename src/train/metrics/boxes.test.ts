import fc from "fast-check";
import { expect, test } from "vitest";
import { intersectionOverUnion, isLocated, pointsAt } from "./boxes.js";

test("IoU equals a count of cells", () => {
  const box = fc.tuple(fc.nat(4), fc.nat(4), fc.nat(4), fc.nat(4));
  const cells = ([x, y, w, h]) => Array.from({ length: w * h }, (_, i) => `${x + (i % w)} ${y + Math.floor(i / w)}`);
  const property = fc.property(box, box, (a, b) => {
    const union = new Set([...cells(a), ...cells(b)]).size;
    const shared = cells(a).filter((cell) => cells(b).includes(cell)).length;
    const [first, second] = [a, b].map((each) => each.map((value) => value / 8));
    expect(intersectionOverUnion(first, second)).toBeCloseTo(union && shared / union, 12);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test("a box is located by half an overlap with any true box, and null is the whole photo", () => {
  const corner = [0, 0, 0.1, 0.1];
  expect(isLocated(null, [corner, [0, 0, 1, 0.5]])).toBe(true);
  expect(isLocated(null, [corner, [0, 0, 1, 0.49]])).toBe(false);
  expect(isLocated(corner, [corner])).toBe(true);
});

test.each([
  [0.6, 0.1, true],
  [0.75, 0.25, true],
  [0.1, 0.6, false],
  [0.6, 0.3, false],
])("pointing at %d, %d hits: %s", (x, y, hits) => {
  expect(pointsAt([x, y], [[0.5, 0, 0.25, 0.25]])).toBe(hits);
});
