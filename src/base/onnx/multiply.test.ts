import { expect, test } from "vitest";
import { rowsOf, stack } from "../math/matrix.js";
import { multiply } from "./multiply.js";

const matrix = (text) => stack(text.split(", ").map((row) => row.split(" ").map(Number)));

test.each([
  ["", "1 2 3, 4 5 6", "1 0, 0 2, -1 1"],
  ["a", "1 4, 2 5, 3 6", "1 0, 0 2, -1 1"],
  ["b", "1 2 3, 4 5 6", "1 0 -1, 0 2 1"],
])("a product with %j transposed", async (transposed, a, b) => {
  const product = await multiply(matrix(a), matrix(b), transposed);
  expect(rowsOf(product).map((row) => row.join(" "))).toEqual(["-2 7", "-2 16"]);
});
