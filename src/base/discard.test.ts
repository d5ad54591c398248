import { expect, test } from "vitest";
import { discard } from "./discard.js";

test("discarded arrays are left empty, and a copy is not", () => {
  const arrays = [new Float32Array(1e6), Float32Array.of(1, 2)];
  const copy = arrays[1].slice();
  discard(...arrays);
  expect([...arrays.map(({ length }) => length), ...copy]).toEqual([0, 0, 1, 2]);
});
