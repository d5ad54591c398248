import { expect, test } from "vitest";
import { largestDifference, matrixOf } from "../../../test/support/numbers.js";
import { normalise } from "../../base/math/vectors.js";
import { shrinkBag } from "./shrink-bag.js";

// On a grid of 2 × 2, the top row is one region, which is like the one at the bottom left.
const [whole, top, left, right] = [Float32Array.of(0, 0, 1), [1, 0, 0], [0.8, 0.6, 0], [0, 0, 1]];
const bag = {
  grid: 2,
  dim: 3,
  regions: 3,
  instances: matrixOf([whole, top, left, right]),
  owners: Uint8Array.of(0, 0, 1, 2),
};
const unit = (...values) => normalise(Float32Array.from(values));

test.each([4, 64])("a bag that fits in %i is left as it is", (size) => {
  expect(shrinkBag(bag, size)).toBe(bag);
});

test.each([
  [3, "0001", [unit(2.8, 0.6, 0), right]],
  [2, "0000", [unit(2.8, 0.6, 1)]],
  [1, "0000", []],
])("at size %i, alike neighbours are merged by area into %s", (size, owners, regions) => {
  const small = shrinkBag(bag, size);
  expect([small.regions, small.owners.join("")]).toEqual([size - 1, owners]);
  expect(largestDifference(small.instances, matrixOf([whole, ...regions]))).toBeLessThan(1e-6);
});

test("on a coarser grid, the regions are those under the cells' centres", () => {
  const fine = { ...bag, grid: 4, owners: Uint8Array.from("0000000011221122", Number) };
  expect(shrinkBag(fine, 3, 2)).toEqual(shrinkBag(bag, 3));
  expect(shrinkBag(fine, 64, 2).owners).toEqual(bag.owners);
});
