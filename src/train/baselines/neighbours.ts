import { type Matrix, rowsOf } from "../../base/math/matrix.js";
import { multiply } from "../../base/onnx/multiply.js";

/** Undirected. Two edges between the same nodes add up. */
export interface Edge {
  from: number;
  to: number;
  weight: number;
}

const BLOCK_ROWS = 256;

/**
 * Joins each unit-length row to its nearest others of positive cosine, with weights A = cosine ^ `power`.
 * Returns D^-½ A D^-½, which is the identity less the normalised Laplacian.
 */
export async function neighbourGraph(points: Matrix, neighbours: number, power = 1): Promise<Edge[]> {
  const edges: Edge[] = [];
  for (let first = 0; first < points.rows; first += BLOCK_ROWS) {
    const rows = Math.min(BLOCK_ROWS, points.rows - first);
    const data = points.data.subarray(first * points.columns, (first + rows) * points.columns);
    for (const [row, cosines] of rowsOf(await multiply({ ...points, rows, data }, points, "b")).entries()) {
      const from = first + row;
      cosines[from] = 0;
      for (const to of greatestPositive(cosines, neighbours)) edges.push({ from, to, weight: cosines[to] ** power });
    }
  }
  const degrees = new Float64Array(points.rows);
  for (const { from, to, weight } of edges) {
    degrees[from] += weight;
    degrees[to] += weight;
  }
  return edges.map(({ from, to, weight }) => ({ from, to, weight: weight / Math.sqrt(degrees[from] * degrees[to]) }));
}

function greatestPositive(values: Float32Array, count: number): number[] {
  const best: number[] = [];
  let floor = 0;
  for (let i = 0; i < values.length; i++) {
    if (values[i] <= floor) continue;
    let place = Math.min(best.length, count - 1);
    for (; place > 0 && values[best[place - 1]] < values[i]; place--) best[place] = best[place - 1];
    best[place] = i;
    if (best.length === count) floor = values[best[count - 1]];
  }
  return best;
}
