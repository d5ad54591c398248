import { expect, test } from "vitest";
import { Graph } from "./graph.js";
import { int8Product } from "./products.js";
import { productsSaturate } from "./saturation.js";
import { openSession } from "./session.js";

const [INPUTS, OUTPUTS, ROWS] = [128, 32, 16];

/** Whether a layer of ones, quantised up to `limit`, sums rows of ones wrongly on this processor. */
async function isClipped(limit: number) {
  const ones = (length: number) => new Float32Array(length).fill(1);
  const layer = { name: "layer", weight: ones(OUTPUTS * INPUTS), bias: new Float32Array(OUTPUTS) };
  const graph = new Graph();
  graph.output("y", int8Product({ layer: ones(INPUTS) }, limit)(graph, graph.input("x", [ROWS, INPUTS]), layer));
  const session = await openSession(graph);
  const { y } = await session.run({ x: { data: ones(ROWS * INPUTS), shape: [ROWS, INPUTS] } });
  await session.release();
  return y.data.some((sum) => Math.abs(sum - INPUTS) > 1);
}

test("the probe foretells whether the encoder's 8-bit products are clipped here, and 7-bit ones never are", async () => {
  expect([await isClipped(127), await isClipped(63)]).toEqual([await productsSaturate(), false]);
});
