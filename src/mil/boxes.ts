import type { Bag, Box } from "../core/records.js";
import { dot, rowOf } from "../math/vectors.js";

export interface Location {
  /** Null when it covers over 90% of the photo. */
  box: Box | null;
  /** Where the word fits best, as fractions of the photo. */
  peak: [number, number];
}

const CELLS_PER_PATCH = 4;
/** The Gaussian's deviation, in patches. */
const BLUR = 0.5;
/** Beyond this many patches, its weights are too small to change a 32-bit sum. */
const BLUR_REACH = 3;
/** A box holds the cells that score this far up from the least to the peak. */
const CUT = 0.63;
/** An expanse such as sky is broken up by what stands before it, so its box holds every cell above a lower cut. */
const EXPANSE_CUT = 0.55;
/** What the middle of an edge loses to the centre: subjects tend to be central, and edge patches are noisy. */
const EDGE_PENALTY = 0.6;
const WHOLE_PHOTO_SHARE = 0.9;

/** Each region's cosine with the whole photo, which all of a bag's tags need. */
const echoes = new WeakMap<Bag, Float64Array>();
/** By the grid's size: [cells, patches] along one axis. */
const blurs = new Map<number, Float32Array>();

/**
 * A word's score for each patch, from its scores for the bag's instances. Every region has attended to the whole
 * photo and echoes it, so the part of its score that lies along the whole photo's embedding is taken away.
 */
export function patchScores(bag: Bag, scores: ArrayLike<number>): Float32Array {
  const { owners, regions, instances, dim } = bag;
  const whole = rowOf(instances, 0, dim);
  const echo = echoes.get(bag) ?? new Float64Array(regions).map((_, at) => dot(whole, rowOf(instances, 1 + at, dim)));
  echoes.set(bag, echo);
  return new Float32Array(owners.length).map((_, at) => scores[1 + owners[at]] - scores[0] * echo[owners[at]]);
}

/** Smooths the patches' scores on a finer grid, and bounds the connected cells around the peak that score near it. */
export function locate(patches: Float32Array, isExpanse = false): Location {
  const grid = Math.sqrt(patches.length);
  const side = grid * CELLS_PER_PATCH;
  const offCentre = (position: number) => ((2 * position + 1) / grid - 1) ** 2;
  const heat = enlarge(
    patches.map((score, at) => score - EDGE_PENALTY * (offCentre(at % grid) + offCentre(Math.floor(at / grid)))),
    side,
  );
  let peak = 0;
  let least = Number.POSITIVE_INFINITY;
  for (let cell = 0; cell < heat.length; cell++) {
    if (heat[cell] > heat[peak]) peak = cell;
    if (heat[cell] < least) least = heat[cell];
  }
  const cut = least + (isExpanse ? EXPANSE_CUT : CUT) * (heat[peak] - least);
  const { left, top, right, bottom } = boundsOf(heat, cut, isExpanse ? undefined : peak);
  // Sizes are rounded down, so that rounding never takes a box past the edge.
  const fraction = (cells: number) => Math.floor((cells / side) * 1e4) / 1e4;
  const box: Box = [fraction(left), fraction(top), fraction(right - left), fraction(bottom - top)];
  return {
    box: box[2] * box[3] > WHOLE_PHOTO_SHARE ? null : box,
    peak: [((peak % side) + 0.5) / side, (Math.floor(peak / side) + 0.5) / side],
  };
}

/** The bounds of a square grid's cells that reach `cut`: those connected to `seed`, or all if there is none. */
function boundsOf(heat: Float32Array, cut: number, seed?: number) {
  const side = Math.sqrt(heat.length) | 0;
  const isTaken = new Uint8Array(heat.length);
  const waiting: number[] = [];
  const visit = (cell: number) => {
    if (isTaken[cell] || !(heat[cell] >= cut || cell === seed)) return;
    isTaken[cell] = 1;
    waiting.push(cell);
  };
  if (seed === undefined) for (let cell = 0; cell < heat.length; cell++) visit(cell);
  else visit(seed);
  const bounds = { left: side, top: side, right: 0, bottom: 0 };
  for (const cell of waiting) {
    const x = cell % side;
    const y = (cell - x) / side;
    bounds.left = Math.min(bounds.left, x);
    bounds.top = Math.min(bounds.top, y);
    bounds.right = Math.max(bounds.right, x + 1);
    bounds.bottom = Math.max(bounds.bottom, y + 1);
    if (x > 0) visit(cell - 1);
    if (x < side - 1) visit(cell + 1);
    if (y > 0) visit(cell - side);
    if (y < side - 1) visit(cell + side);
  }
  return bounds;
}

/** Resamples a square grid with a Gaussian, one axis at a time. */
function enlarge(patches: Float32Array, side: number): Float32Array {
  const grid = (side / CELLS_PER_PATCH) | 0;
  const weights = blurs.get(grid) ?? blurOf(grid);
  blurs.set(grid, weights);
  return transposedPass(transposedPass(patches, weights, grid), weights, grid);
}

function blurOf(grid: number): Float32Array {
  const weights = new Float32Array(CELLS_PER_PATCH * grid * grid);
  for (let cell = 0; cell < CELLS_PER_PATCH * grid; cell++) {
    const at = (cell + 0.5) / CELLS_PER_PATCH - 0.5;
    const row = new Float32Array(grid).map((_, patch) => Math.exp(-0.5 * ((patch - at) / BLUR) ** 2));
    const total = row.reduce((sum, weight) => sum + weight);
    weights.set(
      row.map((weight) => weight / total),
      cell * grid,
    );
  }
  return weights;
}

/** [rows, grid] to [cells, rows]. */
function transposedPass(values: Float32Array, weights: Float32Array, grid: number): Float32Array {
  const result = new Float32Array(CELLS_PER_PATCH * values.length);
  for (let cell = 0, to = 0; cell < CELLS_PER_PATCH * grid; cell++) {
    const own = (cell / CELLS_PER_PATCH) | 0;
    const first = Math.max(0, own - BLUR_REACH);
    const last = Math.min(grid - 1, own + BLUR_REACH);
    for (let row = 0; row < values.length; row += grid) {
      let sum = 0;
      for (let patch = first; patch <= last; patch++) sum += weights[cell * grid + patch] * values[row + patch];
      result[to++] = sum;
    }
  }
  return result;
}
