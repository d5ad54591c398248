import { cholesky, solveCholesky } from "../../base/math/cholesky.js";
import { type Matrix, rowsOf, stack } from "../../base/math/matrix.js";
import { dot, mean, meanRow, range, rankDescending, rowOf, sigmoid } from "../../base/math/vectors.js";
import { multiply } from "../../base/onnx/multiply.js";

/*
 * A linear probe from a few examples among unlabelled photos, some of which may be examples too: ridge regression
 * against the nearest photos that are safely unlike them. The settings come from cross-validation on the train splits
 * of cub50 and corel5k, where whitening and regions added little.
 */
const FOLDS = 5;
const RIDGE = 1;
/** How many unlabelled photos are fitted, besides one for each example, and the weight of each against an example's. */
const [NEAREST, NEAREST_WEIGHT] = [200, 0.2];
/** Above this cosine, two photos are one shot. */
const NEAR_DUPLICATE = 0.95;
/** Keeps the calibration finite when the examples stand clear of everything else. */
const [SLOPE_RIDGE, SHIFT_RIDGE] = [0.01, 1e-6];

/** Whole photos as (embedding − centre) / spread, so that their lengths are about 1. */
export interface FeatureSpace {
  points: Matrix;
  centre: Float32Array;
  spread: number;
}

/** Lets other work run, and throws if this work should stop. */
export type Checkpoint = () => Promise<void>;

/** Takes over `wholes`, whose rows have unit length. */
export function featureSpaceOf(wholes: Matrix): FeatureSpace {
  const centre = meanRow(wholes.data, wholes.columns);
  const spread = Math.sqrt(Math.max(1 - dot(centre, centre), 1e-6));
  for (const row of rowsOf(wholes)) for (let i = 0; i < row.length; i++) row[i] = (row[i] - centre[i]) / spread;
  return { points: wholes, centre, spread };
}

function rowsAt({ points }: FeatureSpace, photos: readonly number[]): Matrix {
  return stack(photos.map((photo) => rowOf(points.data, photo, points.columns)));
}

/** The first of each run of near-duplicates, so that no photo is tested on its twin. */
export async function distinct(space: FeatureSpace, photos: readonly number[]): Promise<number[]> {
  if (photos.length === 0) return [];
  const rows = rowsAt(space, photos);
  const { data: products } = await multiply(rows, rows, "b");
  const at = (a: number, b: number) => products[a * photos.length + b];
  const cosine = (a: number, b: number) => 1 - (space.spread ** 2 * (at(a, a) + at(b, b) - 2 * at(a, b))) / 2;
  const kept: number[] = [];
  for (const a of photos.keys()) if (kept.every((b) => cosine(a, b) < NEAR_DUPLICATE)) kept.push(a);
  return kept.map((index) => photos[index]);
}

/** The w that minimises Σ mass (z·w − target)² + penalty |w|². In the dual, w = Zᵀ (Z Zᵀ + penalty / mass)⁻¹ y. */
export async function ridge(
  rows: Matrix,
  targets: readonly number[],
  sampleWeights: readonly number[],
  penalty: number,
) {
  const { data: gram } = await multiply(rows, rows, "b");
  for (const [at, mass] of sampleWeights.entries()) gram[at * (rows.rows + 1)] += penalty / mass;
  const shares = solveCholesky(cholesky(gram, rows.rows), Float64Array.from(targets));
  return (await multiply(stack([shares]), rows)).data;
}

export interface Fit {
  /** The mean of the folds' weights. */
  weights: Float32Array;
  /** For every photo of the space, from weights that were not fitted on it. */
  scores: Float32Array;
  /** The photos that some fold was fitted on. */
  seen: Set<number>;
}

/** There must be two `positives` or more. */
export async function fitProbe(
  space: FeatureSpace,
  { positives, negatives, unlabelled }: Record<"positives" | "negatives" | "unlabelled", readonly number[]>,
  pause: Checkpoint,
): Promise<Fit> {
  const { points } = space;
  const folds = Math.min(FOLDS, positives.length);
  const foldOf = new Int8Array(points.rows).map((_, photo) => photo % folds);
  for (const photos of [positives, negatives]) for (const [at, photo] of photos.entries()) foldOf[photo] = at % folds;
  const outside = (fold: number, photos: readonly number[]) => photos.filter((photo) => foldOf[photo] !== fold);
  const means = range(folds).map((fold) => meanRow(rowsAt(space, outside(fold, positives)).data, points.columns));
  const likeness = rowsOf(await multiply(stack(means), points, "b"));

  const seen = new Set<number>();
  const fitted: Float32Array[] = [];
  for (const fold of range(folds)) {
    await pause();
    const [yes, no] = [outside(fold, positives), outside(fold, negatives)];
    // A photo as like the examples as they are like each other may well be one, so it is not fitted as a negative.
    const amongThemselves = rowsOf(rowsAt(space, yes)).map(
      (row) => (yes.length * dot(row, means[fold]) - dot(row, row)) / (yes.length - 1 || 1),
    );
    const usual = median(amongThemselves);
    const unlike = outside(fold, unlabelled).filter((photo) => likeness[fold][photo] < usual);
    const photos = [...yes, ...no, ...rankDescending(likeness[fold], unlike).slice(0, NEAREST + yes.length)];
    const targets = photos.map((_, at) => Number(at < yes.length));
    const sampleWeights = photos.map((_, at) => (at < yes.length + no.length ? 1 : NEAREST_WEIGHT));
    fitted.push(await ridge(rowsAt(space, photos), targets, sampleWeights, RIDGE));
    for (const photo of photos) seen.add(photo);
  }
  const weights = meanRow(stack(fitted).data, points.columns);
  const byFold = rowsOf(await multiply(stack([...fitted, weights]), points, "b"));
  return {
    weights,
    seen,
    scores: byFold[folds].map((score, photo) => (seen.has(photo) ? byFold[foldOf[photo]][photo] : score)),
  };
}

/** A probe as a head holds it, and its log-odds for each photo of a space as if it had never seen that photo. */
export interface Calibrated {
  /** For a unit-length embedding, with a bias at the end. */
  weights: Float32Array;
  logits: Float32Array;
}

/** Platt scaling, in which photos count by their `sampleWeights`. Undefined if the positives do not score above the rest. */
export function calibrated(
  space: FeatureSpace,
  fit: Fit,
  positives: readonly number[],
  sampleWeights: Float32Array,
): Calibrated | undefined {
  const unit = mean(positives.map((photo) => fit.scores[photo]));
  if (!(unit > 0)) return undefined;
  const truth = new Uint8Array(sampleWeights.length);
  for (const photo of positives) truth[photo] = 1;
  let [slope, shift] = [0, 0];
  for (let step = 0, length = 1; step < 100 && length > 1e-5; step++) {
    let [bySlope, byShift, a, b, c] = [SLOPE_RIDGE * slope, SHIFT_RIDGE * shift, SLOPE_RIDGE, 0, SHIFT_RIDGE];
    for (let photo = 0; photo < sampleWeights.length; photo++) {
      const x = fit.scores[photo] / unit;
      const p = sigmoid(slope * x + shift);
      const error = sampleWeights[photo] * (p - truth[photo]);
      const curvature = sampleWeights[photo] * p * (1 - p);
      bySlope += error * x;
      byShift += error;
      a += curvature * x * x;
      b += curvature * x;
      c += curvature;
    }
    const change = solveCholesky(cholesky([a, b, b, c], 2), Float64Array.of(bySlope, byShift));
    length = Math.hypot(...change);
    // Far from the optimum a full Newton step can overshoot.
    slope -= change[0] / Math.max(1, length / 2);
    shift -= change[1] / Math.max(1, length / 2);
  }
  if (!(slope > 0)) return undefined;
  const weights = fit.weights.map((weight) => (weight * slope) / unit / space.spread);
  return {
    weights: Float32Array.of(...weights, shift - dot(weights, space.centre)),
    logits: fit.scores.map((score) => (slope * score) / unit + shift),
  };
}

/** The log-odds that a head's probe gives each photo of a space. */
export async function logitsIn({ points, centre, spread }: FeatureSpace, weights: Float32Array): Promise<Float32Array> {
  const { data } = await multiply(stack([weights.subarray(0, centre.length)]), points, "b");
  const base = dot(centre, weights) + weights[centre.length];
  return data.map((product) => spread * product + base);
}

export function median(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}
