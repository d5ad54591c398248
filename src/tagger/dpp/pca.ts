import { EigenvalueDecomposition } from "ml-matrix";
import { type Matrix, rowsOf, stack, zeros } from "../../base/math/matrix.js";
import { dot, meanRow, normalise, range, rankDescending } from "../../base/math/vectors.js";
import { multiply } from "../../base/onnx/multiply.js";

export interface Pca {
  centre: Float32Array;
  /** [components, dim]: orthonormal rows, by falling variance. */
  axes: Matrix;
  variances: number[];
}

/** The fewest principal components of the rows of `points` that hold `share` of their variance. */
export async function fitPca(points: Matrix, share: number): Promise<Pca> {
  const centre = meanRow(points.data, points.columns);
  const centred = subtract(points, centre);
  // X Xᵀ has the eigenvalues of Xᵀ X, and Xᵀ maps its eigenvectors to theirs: take the smaller of the two.
  const isWide = points.rows < points.columns;
  const pairs = eigenpairs(await multiply(centred, centred, isWide ? "b" : "a"));
  let rest = share * pairs.reduce((sum, { value }) => sum + value, 0);
  let count = 0;
  while (count < pairs.length && rest > 0) rest -= pairs[count++].value;
  if (count === 0) return { centre, axes: zeros(0, points.columns), variances: [] };
  const kept = pairs.slice(0, count);
  const vectors = stack(kept.map(({ vector }) => vector));
  const axes = isWide ? await multiply(vectors, centred) : vectors;
  for (const axis of rowsOf(axes)) normalise(axis);
  return { centre, axes, variances: kept.map(({ value }) => value / points.rows) };
}

/** [points, components]. */
export async function project({ centre, axes }: Pca, points: Matrix): Promise<Matrix> {
  if (points.rows === 0 || axes.rows === 0) return zeros(points.rows, axes.rows);
  return multiply(subtract(points, centre), axes, "b");
}

/** The rows in at most `dim` dimensions, with their dot products kept as nearly as that allows. Nothing is centred. */
export function reduceRows(points: Matrix, dim: number): Matrix {
  if (points.columns <= dim) return points;
  const rows = rowsOf(points);
  const leading = (sides: Float32Array[]) =>
    eigenpairs(stack(sides.map((a) => sides.map((b) => dot(a, b))))).slice(0, dim);
  if (points.rows < points.columns) {
    const pairs = leading(rows);
    return stack(rows.map((_, row) => pairs.map(({ value, vector }) => vector[row] * Math.sqrt(value))));
  }
  const pairs = leading(range(points.columns).map((column) => Float32Array.from(rows, (row) => row[column])));
  return stack(rows.map((row) => pairs.map(({ vector }) => dot(row, vector))));
}

/** Of a positive semi-definite matrix, from the largest down, without those that are only 32-bit rounding. */
function eigenpairs(matrix: Matrix): { value: number; vector: number[] }[] {
  const system = new EigenvalueDecomposition(rowsOf(matrix), { assumeSymmetric: true });
  const values = system.realEigenvalues;
  const order = rankDescending(values);
  return order
    .filter((at) => values[at] > 1e-6 * values[order[0]])
    .map((at) => ({ value: values[at], vector: system.eigenvectorMatrix.getColumn(at) }));
}

function subtract(points: Matrix, centre: Float32Array): Matrix {
  return { ...points, data: points.data.map((value, at) => value - centre[at % points.columns]) };
}
