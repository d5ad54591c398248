import { expect, test } from "vitest";
import { largestDifference, matrixOf } from "../../../test/support/numbers.js";
import { seededRandom } from "../../base/math/random.js";
import { normalise, range } from "../../base/math/vectors.js";
import { parseBag, serialiseBag } from "./bag.js";
import { mergeBags } from "./merge-frames.js";

const unit = (...values) => normalise(Float32Array.from(values));

test("the wholes are averaged, and each frame keeps its regions and their areas", () => {
  const frame = (whole, wide, narrow, owners) => {
    const instances = matrixOf([whole, wide, wide, wide, narrow]);
    return { grid: 4, dim: 2, regions: 4, instances, owners: Uint8Array.from(owners, Number) };
  };
  const rows = [unit(1, 0), unit(0, 1), unit(-1, 0), unit(0, -1)];
  const merged = mergeBags([
    frame(rows[0], rows[0], rows[1], "0000111122223333"),
    frame(rows[1], rows[2], rows[3], "0011222233333333"),
  ]);
  expect(largestDifference(merged.instances, matrixOf([unit(1, 1), ...rows]))).toBeLessThan(1e-6);
  expect(merged.owners.join("")).toBe("0000001122223333");
});

test.each([1, 2, 3])("%d frames make a bag of the usual size, in which every region has a patch", (count) => {
  const random = seededRandom(count);
  const frames = range(count).map(() => ({
    grid: 14,
    dim: 8,
    regions: 63,
    instances: matrixOf(range(64).map(() => unit(...range(8).map(() => random() - 0.5)))),
    owners: Uint8Array.from(range(196), (patch) => Math.min(patch, 62)),
  }));
  const bytes = serialiseBag(mergeBags(frames));
  expect(bytes).toHaveLength(serialiseBag(frames[0]).length);
  expect(new Set(parseBag(bytes).owners).size).toBe(63);
});
