import { expect, test } from "vitest";
import { rowsOf, stack, zeros } from "./matrix.js";

test("stack copies its rows, and rowsOf gives views", () => {
  const row = Float32Array.of(1, 2);
  const matrix = stack([row, [3, 4], row]);
  rowsOf(matrix)[2][1] = 9;
  expect(matrix).toEqual({ rows: 3, columns: 2, data: Float32Array.of(1, 2, 3, 4, 1, 9) });
  expect([...row]).toEqual([1, 2]);
  expect(stack([])).toEqual(zeros(0, 0));
});
