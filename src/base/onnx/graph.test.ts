import { existsSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { scratch } from "../../../test/support/workspace.js";
import { Graph } from "./graph.js";
import { cacheGraph } from "./graph-cache.js";
import { openSession } from "./session.js";

async function runOnce(source, inputs) {
  const session = await openSession(source);
  return session.run(inputs).finally(() => session.release());
}

test("a named size may change between runs", async () => {
  const graph = new Graph();
  graph.output("y", graph.unit(graph.input("x", ["rows", 2])));
  const session = await openSession(graph);
  for (const rows of [1, 3]) {
    const { y } = await session.run({ x: { data: new Float32Array(2 * rows).fill(-4), shape: [rows, 2] } });
    expect(y).toEqual({ shape: [rows, 2], data: new Float32Array(2 * rows).fill(-Math.SQRT1_2) });
  }
  await session.release();
});

test.each([
  ["a list attribute", (g, x) => g.transpose(x, 1, 0), [1, 3, 2, 4]],
  ["integer and float attributes", (g, x) => g.op("Gemm", [x, x], { transB: 1, alpha: 0.5 }), [2.5, 5.5, 5.5, 12.5]],
  ["a reduction", (g, x) => g.reduce("Sum", x, 0), [4, 6]],
  ["several outputs", (g, x) => g.opWithOutputs("Split", [x], 2, { axis: 1, num_outputs: 2 })[1], [2, 4]],
  ["a view as a constant", (g, x) => g.op("Add", [x, g.constant(Float32Array.of(9, 1, 2).subarray(1))]), [2, 4, 4, 6]],
])("%s", async (_, build, expected) => {
  const graph = new Graph();
  graph.output("y", build(graph, graph.input("x", [2, 2])));
  const { y } = await runOnce(graph, { x: { data: Float32Array.of(1, 2, 3, 4), shape: [2, 2] } });
  expect([...y.data]).toEqual(expected);
});

test("a cached graph keeps large weights beside it, and is built again only when a file is lost", async () => {
  const path = join(scratch(), "new", "graph.onnx");
  const ramp = Float32Array.from({ length: 5000 }, (_, i) => i);
  const build = vi.fn(() => {
    const graph = new Graph();
    const scaled = graph.op("Mul", [graph.input("x", [1]), graph.constant(ramp)]);
    graph.output("y", graph.op("Add", [scaled, graph.constant(ramp.toReversed())]));
    return graph;
  });
  await cacheGraph(path, build);
  await cacheGraph(path, build);
  expect(build).toHaveBeenCalledTimes(1);
  expect(statSync(path).size).toBeLessThan(ramp.byteLength);
  const { y } = await runOnce(path, { x: { data: Float32Array.of(2), shape: [1] } });
  expect(y.data).toEqual(ramp.map((i) => i + 4999));

  rmSync(`${path}.weights`);
  await cacheGraph(path, build);
  expect(existsSync(`${path}.weights`)).toBe(true);
});

test("opening a session turns the runtime's telemetry off", async () => {
  delete process.env.ORT_DISABLE_TELEMETRY;
  const graph = new Graph();
  graph.output("y", graph.input("x", [1]));
  await (await openSession(graph)).release();
  expect(process.env.ORT_DISABLE_TELEMETRY).toBe("1");
});
