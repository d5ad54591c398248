import type { Random } from "../../base/math/random.js";
import { dot, normalise, range, rankDescending } from "../../base/math/vectors.js";

interface SamplingProblem {
  /** q², in L = diag(q) S diag(q). An item of quality 0 is never drawn. */
  quality: ArrayLike<number>;
  /** S, positive semi-definite. */
  similarity(a: number, b: number): number;
  /** Pairs that may not both be drawn. */
  excludes(drawn: number, other: number): boolean;
  /** What each item adds to the worth of a draw. */
  weights: ArrayLike<number>;
  limit: number;
  random: Random;
}

/** An eigenvalue of L above zero, and its unit-length eigenvector. */
interface Eigenpair {
  value: number;
  vector: Float64Array;
}

const SPARE_CANDIDATES = 3;
const DRAWS = 10;
/** Similarities come from 32-bit vectors: an item with less than this share of its own left depends on the others. */
const MIN_RESIDUAL = 1e-6;
const MAX_SWEEPS = 30;

/** Wu et al. (2017): the weightiest of ten masked k-DPP draws among the best items, in order of quality. */
export function sampleDiverse({ quality, similarity, excludes, weights, limit, random }: SamplingProblem): number[] {
  const possible = range(quality.length).filter((item) => quality[item] > 0);
  const items = rankDescending(quality, possible).slice(0, limit + SPARE_CANDIDATES);
  const spectrum = spectrumOf(
    items.map((item) => quality[item]),
    (a, b) => similarity(items[a], items[b]),
  );
  let best = { drawn: [] as number[], weight: Number.NEGATIVE_INFINITY };
  for (let draw = 0; draw < DRAWS; draw++) {
    const drawn = sampleKDpp(spectrum, limit, random, (a, b) => excludes(items[a], items[b]));
    const weight = drawn.reduce((sum, at) => sum + weights[items[at]], 0);
    // A tie, rounding aside, goes to the earlier draw, so that seeds differ.
    if (weight > best.weight + 1e-9) best = { drawn, weight };
  }
  return best.drawn.sort((a, b) => a - b).map((at) => items[at]);
}

/** One draw, in two phases. Masking, or a rank below `size`, may leave it short. */
export function sampleKDpp(
  spectrum: readonly Eigenpair[],
  size: number,
  random: Random,
  excludes: SamplingProblem["excludes"] = () => false,
): number[] {
  const vectors = chooseEigenvectors(spectrum, Math.min(size, spectrum.length), random);
  // An item is drawn in proportion to the squared length of what the items before it leave of its row.
  const rows = range(vectors[0]?.length ?? 0).map((item) => Float64Array.from(vectors, (vector) => vector[item]));
  const noise = rows.map((row) => 1e-20 * dot(row, row));
  const drawn: number[] = [];
  let open = range(rows.length);
  while (drawn.length < vectors.length) {
    open = open.filter((item) => dot(rows[item], rows[item]) > noise[item]);
    if (open.length === 0) break;
    const masses = open.map((item) => dot(rows[item], rows[item]));
    const next = open[drawIndex(masses, random)];
    drawn.push(next);
    open = open.filter((item) => item !== next && !excludes(next, item));
    const axis = normalise(rows[next]);
    for (const item of open) {
      const along = dot(rows[item], axis);
      rows[item] = rows[item].map((value, i) => value - along * axis[i]);
    }
  }
  return drawn;
}

function drawIndex(masses: number[], random: Random): number {
  let rest = random() * masses.reduce((sum, mass) => sum + mass, 0);
  let index = 0;
  for (; index < masses.length - 1 && rest >= masses[index]; index++) rest -= masses[index];
  return index;
}

/** Chooses `size` eigenvectors, in proportion to the product of their eigenvalues. */
function chooseEigenvectors(spectrum: readonly Eigenpair[], size: number, random: Random): Float64Array[] {
  // e[n][k] is the logarithm of the k-th elementary symmetric polynomial of the first n eigenvalues.
  const e = [range(size + 1).map((k) => Math.log(Number(k === 0)))];
  for (const [n, { value }] of spectrum.entries()) {
    e.push(e[n].map((without, k) => (k === 0 ? 0 : logOfSum(without, Math.log(value) + e[n][k - 1]))));
  }
  const chosen: Float64Array[] = [];
  for (let n = spectrum.length - 1; chosen.length < size; n--) {
    const k = size - chosen.length;
    if (random() >= Math.exp(e[n][k] - e[n + 1][k])) chosen.push(spectrum[n].vector);
  }
  return chosen;
}

function logOfSum(a: number, b: number): number {
  return Math.max(a, b) + (a === b ? Math.LN2 : Math.log1p(Math.exp(-Math.abs(a - b))));
}

/**
 * The eigensystem of L, by one-sided Jacobi rotations of its pivoted Cholesky factor. Unlike a QR iteration on L,
 * this keeps small eigenvalues accurate however far apart the qualities are.
 */
export function spectrumOf(quality: ArrayLike<number>, similarity: SamplingProblem["similarity"]): Eigenpair[] {
  const q = Float64Array.from(quality, (value) =>
    value > 0 ? Math.min(Math.max(Math.sqrt(value), 1e-140), 1e140) : 0,
  );
  const columns = pivotedFactor(q, similarity).map((column) => column.map((value, item) => value * q[item]));
  for (let sweep = 0, isSettled = false; sweep < MAX_SWEEPS && !isSettled; sweep++) {
    isSettled = true;
    for (const [index, a] of columns.entries())
      for (const b of columns.slice(0, index)) if (rotate(a, b)) isSettled = false;
  }
  return columns.map((column) => ({ value: dot(column, column), vector: normalise(column) }));
}

/** The columns of F in S = F Fᵀ, as many as its rank. The pivots are those of L. */
function pivotedFactor(q: Float64Array, similarity: SamplingProblem["similarity"]): Float64Array[] {
  const own = q.map((_, item) => similarity(item, item));
  const residuals = own.slice();
  const columns: Float64Array[] = [];
  for (;;) {
    const gains = residuals.map((rest, item) => (rest > MIN_RESIDUAL * own[item] ? rest * q[item] ** 2 : 0));
    const [pivot] = rankDescending(gains);
    if (!gains[pivot]) return columns;
    const column = gains.map((gain, item) => {
      const explained = columns.reduce((sum, earlier) => sum + earlier[pivot] * earlier[item], 0);
      return gain && (similarity(pivot, item) - explained) / Math.sqrt(residuals[pivot]);
    });
    for (const [item, value] of column.entries()) residuals[item] -= value ** 2;
    residuals[pivot] = 0;
    columns.push(column);
  }
}

/** Turns two vectors in their plane until they are orthogonal, and says whether they had to be turned. */
function rotate(a: Float64Array, b: Float64Array): boolean {
  const [aa, bb, ab] = [dot(a, a), dot(b, b), dot(a, b)];
  if (Math.abs(ab) <= 1e-14 * Math.sqrt(aa) * Math.sqrt(bb)) return false;
  const angle = Math.atan((2 * ab) / (bb - aa)) / 2;
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  for (let i = 0; i < a.length; i++) [a[i], b[i]] = [cos * a[i] - sin * b[i], sin * a[i] + cos * b[i]];
  return true;
}
