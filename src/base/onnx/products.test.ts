import { expect, test } from "vitest";
import { largestDifference, matrixOf, unitRows } from "../../../test/support/numbers.js";
import { gelu } from "../../../test/support/plain-siglip.js";
import { cosine, dot, range, rowOf } from "../math/vectors.js";
import { Graph } from "./graph.js";
import { floatProduct, int8Product, observedProduct } from "./products.js";
import { openSession } from "./session.js";

const [INPUTS, OUTPUTS] = [64, 24];
const ordinary = unitRows(1, 8, INPUTS);
const weights = unitRows(2, OUTPUTS, INPUTS);
const plain = (layer, x) => layer.weights.map((row, output) => dot(row, x) + layer.bias[output]);
const layerOf = (rows, more = {}) => ({
  name: "layer",
  weights: rows,
  weight: matrixOf(rows),
  bias: new Float32Array(OUTPUTS),
  ...more,
});

async function apply(product, layer, rows) {
  const graph = new Graph();
  graph.output("y", product(graph, graph.input("x", ["rows", INPUTS]), layer));
  const session = await openSession(graph);
  return session.run({ x: { data: matrixOf(rows), shape: [rows.length, INPUTS] } }).finally(() => session.release());
}

/** Seven-bit weights, since eight may saturate on the processor that runs this. */
async function quantised(layer, rows, samples = rows) {
  const maxima = { layer: (await apply(observedProduct, layer, samples)).layer.data };
  const { y } = await apply(int8Product(maxima, 63), layer, rows);
  return rows.map((_, row) => rowOf(y.data, row, OUTPUTS));
}

test("the float product is x Wᵀ + bias, and the observed one adds each channel's largest magnitude", async () => {
  const layer = layerOf(weights, { bias: unitRows(3, 1, OUTPUTS)[0] });
  const expected = ordinary.flatMap((x) => plain(layer, x));
  const observed = await apply(observedProduct, layer, ordinary);
  expect(largestDifference((await apply(floatProduct, layer, ordinary)).y.data, expected)).toBeLessThan(1e-6);
  expect(largestDifference(observed.y.data, expected)).toBeLessThan(1e-6);
  expect([...observed.layer.data]).toEqual(range(INPUTS).map((c) => Math.max(...ordinary.map((x) => Math.abs(x[c])))));
});

const scaleChannel = (rows, factor) => rows.map((row) => row.map((value, c) => (c === 5 ? value * factor : value)));
test.each([
  ["ordinary rows", layerOf(weights), ordinary],
  ["one loud channel", layerOf(scaleChannel(weights, 1 / 300)), scaleChannel(ordinary, 300)],
  ["uneven rows", layerOf(weights, { unevenRows: true }), ordinary.map((row, i) => row.map((x) => x * 10 ** i))],
  [
    "rows from a GELU",
    layerOf(weights, { followsGelu: true }),
    ordinary.map((row, i) => row.map((x) => gelu(x * 3 ** (i + 1)))),
  ],
  ["a channel that was silent in calibration", layerOf(weights), ordinary, scaleChannel(ordinary, 0)],
])("the integer product follows the exact one for %s", async (_, layer, rows, samples = rows) => {
  const results = await quantised(layer, rows, samples);
  for (const [row, x] of rows.entries()) expect(cosine(results[row], plain(layer, x))).toBeGreaterThan(0.998);
});

test.each([
  ["float", floatProduct, 1e-5],
  ["integer", int8Product({}, 63), 0.012],
])("the %s product of smooth pixels is that of their levels from −1 to 1", async (_, product, tolerance) => {
  const rows = [0, 90, 192].map((start) => range(INPUTS).map((at) => start + at));
  const layer = layerOf(weights, { takesPixels: true, bias: unitRows(3, 1, OUTPUTS)[0] });
  const graph = new Graph();
  graph.output("y", product(graph, graph.input("x", [3, INPUTS], "uint8"), layer));
  const session = await openSession(graph);
  const { y } = await session.run({ x: { data: Uint8Array.from(rows.flat()), shape: [3, INPUTS] } });
  await session.release();
  const levels = rows.map((row) => row.map((byte) => byte / 127.5 - 1));
  expect(
    largestDifference(
      y.data,
      levels.flatMap((x) => plain(layer, x)),
    ),
  ).toBeLessThan(tolerance);
});

test.each([false, true])("a row of zeros gives the bias (uneven rows: %s)", async (unevenRows) => {
  const layer = layerOf(weights, { unevenRows, bias: unitRows(3, 1, OUTPUTS)[0] });
  expect(await quantised(layer, [new Float32Array(INPUTS)])).toEqual([layer.bias]);
});
