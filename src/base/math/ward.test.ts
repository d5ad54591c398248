import fc from "fast-check";
import { expect, test } from "vitest";
import { matrixOf, unitRows } from "../../../test/support/numbers.js";
import { dot, range } from "./vectors.js";
import { gridBorders, wardGroups } from "./ward.js";

const productsOf = (rows) => matrixOf(rows.map((a) => rows.map((b) => dot(a, b))));
const allPairs = (count) => range(count).flatMap((a) => range(a).map((b) => [b, a]));

test("an item of weight n is grouped as n copies of it would be", () => {
  const agrees = (seed, weights, pick) => {
    const [rows, count] = [unitRows(seed, weights.length, 4), 1 + (pick % weights.length)];
    const copies = weights.flatMap((weight, item) => Array(weight).fill(item));
    const products = productsOf(copies.map((item) => rows[item]));
    const ofCopies = wardGroups(products, Array(copies.length).fill(1), allPairs(copies.length), count);
    const groups = wardGroups(productsOf(rows), weights, allPairs(rows.length), count);
    expect(copies.map((item) => groups[item])).toEqual(ofCopies);
  };
  const weights = fc.array(fc.integer({ min: 1, max: 4 }), { minLength: 2, maxLength: 8 });
  fc.assert(fc.property(fc.nat(), weights, fc.nat(), agrees), { seed: 1, numRuns: 50 });
});

test("a grid's borders join each cell to the next in its row and in its column", () => {
  expect(gridBorders(2).map(String).sort()).toEqual(["0,1", "0,2", "1,3", "2,3"]);
});
