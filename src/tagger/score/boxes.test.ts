import { expect, test } from "vitest";
import { locate } from "./boxes.js";

const GRID = 14;

/** Patches that score 0 outside the blocks, which are `[x, y, width, height, score]` in patches. */
function patchesWith(blocks: number[][]) {
  return new Float32Array(GRID * GRID).map((_, at) => {
    const [x, y] = [at % GRID, Math.floor(at / GRID)];
    return blocks.find(([left, top, w, h]) => x >= left && x < left + w && y >= top && y < top + h)?.[4] ?? 0;
  });
}

const TWO = [
  [1, 2, 3, 3, 9],
  [9, 1, 4, 3, 8],
];

test.each([
  ["a wide block", [[2, 7, 8, 3, 9]], false, [2, 7, 8, 3]],
  ["a corner", [[11, 10, 3, 4, 9]], false, [11, 10, 3, 4]],
  ["the stronger of two", TWO, false, [1, 2, 3, 3]],
  ["both, for an expanse", TWO, true, [1, 1, 12, 4]],
  [
    "the more central of equals",
    [
      [0, 0, 3, 3, 9],
      [6, 6, 3, 3, 9],
    ],
    false,
    [6, 6, 3, 3],
  ],
  [
    "neighbours that agree",
    [
      [2, 2, 3, 3, 9],
      [5, 2, 3, 3, 8],
      [8, 2, 3, 3, 2],
    ],
    false,
    [2, 2, 6, 3],
  ],
])("the box holds %s, to half a patch", (_, blocks, isExpanse, expected) => {
  const { box, peak } = locate(patchesWith(blocks), isExpanse);
  for (const [i, value] of expected.entries()) expect(Math.abs(box[i] * GRID - value)).toBeLessThan(0.52);
  for (const axis of [0, 1]) {
    expect(box[axis] + box[axis + 2]).toBeLessThanOrEqual(1);
    expect(Math.abs(peak[axis] * GRID - expected[axis] - expected[axis + 2] / 2)).toBeLessThan(expected[axis + 2] / 2);
  }
});

test("what fills the photo has no box", () => {
  expect(locate(patchesWith([[1, 0, 13, 14, 9]])).box).toBeNull();
});

test("a thin leak from a block moves its box by little", () => {
  const leak = [7, 6, 6, 1, 6.5];
  const [x, , width] = locate(patchesWith([[2, 4, 5, 5, 9], leak])).box;
  expect((x + width) * GRID).toBeLessThan(9);
});

test("a word that scores the same everywhere has a box in the middle, or none on a single patch", () => {
  expect(locate(new Float32Array(1)).box).toBeNull();
  const [x, y, width, height] = locate(new Float32Array(GRID * GRID)).box;
  expect([x + width / 2, y + height / 2]).toEqual([expect.closeTo(0.5), expect.closeTo(0.5)]);
});
