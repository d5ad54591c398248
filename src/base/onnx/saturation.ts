import { Graph } from "./graph.js";
import { openSession } from "./session.js";

const DEPTH = 64;

/** Whether this processor clips 8-bit products, as x86 without VNNI does when it adds two of them in 16 bits. */
export async function productsSaturate(): Promise<boolean> {
  const graph = new Graph();
  const weights = graph.constant(new Int8Array(DEPTH * DEPTH).fill(127), [DEPTH, DEPTH]);
  const [rows, one] = [graph.input("rows", [DEPTH, DEPTH], "uint8"), graph.scalar(1)];
  graph.output("sums", graph.op("MatMulIntegerToFloat", [rows, weights, one, one]));
  const session = await openSession(graph);
  const { sums } = await session.run({
    rows: { data: new Uint8Array(DEPTH * DEPTH).fill(255), shape: [DEPTH, DEPTH] },
  });
  await session.release();
  return sums.data[0] !== DEPTH * 255 * 127;
}
