import { expect, test } from "vitest";
import { cholesky, solveCholesky, solveLower } from "./cholesky.js";

test("the factor and both solutions of a worked example, from its lower triangle alone", () => {
  const factor = cholesky([4, 0, 0, 12, 37, 0, -16, -43, 98], 3);
  expect([...factor]).toEqual([2, 0, 0, 6, 1, 0, -8, 5, 3]);
  expect([...solveLower(factor, Float64Array.of(2, 8, 11))]).toEqual([1, 2, 3]);
  expect([...solveCholesky(factor, Float64Array.of(-20, -43, 192))]).toEqual([1, 2, 3]);
});
