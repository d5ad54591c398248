import { Graph } from "../../../base/onnx/graph.js";
import { openSession, type ProviderOptions } from "../../../base/onnx/session.js";

const MAX_RUNS = 5;
const TIME_BUDGET_MS = 1000;

/** The quickest of a few runs, since whatever else the machine does can only add time. */
export async function fastestMs(work: () => Promise<unknown>): Promise<number> {
  const times: number[] = [];
  const firstMs = performance.now();
  do {
    const startMs = performance.now();
    await work();
    times.push(performance.now() - startMs);
  } while (times.length < MAX_RUNS && performance.now() - firstMs < TIME_BUDGET_MS);
  return Math.min(...times);
}

/** The time for a 196 × 768 × 3072 product in fp32. Without `provider`, on the CPU. */
export async function productMs(provider?: ProviderOptions): Promise<number> {
  const [rows, inputs, outputs] = [196, 768, 3072];
  const graph = new Graph();
  const weights = graph.constant(new Float32Array(inputs * outputs).fill(1), [inputs, outputs]);
  graph.output("y", graph.reduce("Sum", graph.matMul(graph.input("x", [rows, inputs]), weights), 1));
  const session = await openSession(graph, 1, provider);
  const run = () => session.run({ x: { data: new Float32Array(rows * inputs).fill(1), shape: [rows, inputs] } });
  await run();
  return fastestMs(run).finally(() => session.release());
}
