import type { Bag, Box } from "../core/records.js";
import { dot, rowOf } from "../math/vectors.js";
import { neighboursOf } from "./regions.js";

export interface Location {
  /** Null when it covers over 90% of the photo. */
  box: Box | null;
  /** Where the word fits best, as fractions of the photo. */
  peak: [number, number];
}

const CELLS_PER_PATCH = 4;
/** The Gaussian's deviation, in patches. */
const BLUR = 0.5;
/** A box holds the cells that score this far up from the least to the peak. */
const CUT = 0.63;
/** An expanse such as sky is broken up by what stands before it, so its box holds every cell above a lower cut. */
const EXPANSE_CUT = 0.55;
/** What the middle of an edge loses to the centre: subjects tend to be central, and edge patches are noisy. */
const EDGE_PENALTY = 0.6;
const WHOLE_PHOTO_SHARE = 0.9;

/**
 * A word's score for each patch, from its scores for the bag's instances. Every region has attended to the whole
 * photo and echoes it, so the part of its score that lies along the whole photo's embedding is taken away.
 */
export function patchScores({ owners, regions, instances, dim }: Bag, scores: ArrayLike<number>): Float32Array {
  const whole = rowOf(instances, 0, dim);
  const own = Array.from(
    { length: regions },
    (_, at) => scores[1 + at] - scores[0] * dot(whole, rowOf(instances, 1 + at, dim)),
  );
  return Float32Array.from(owners, (region) => own[region]);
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
  let [peak, least] = [0, Number.POSITIVE_INFINITY];
  for (let cell = 0; cell < heat.length; cell++) {
    if (heat[cell] > heat[peak]) peak = cell;
    least = Math.min(least, heat[cell]);
  }
  const cut = least + (isExpanse ? EXPANSE_CUT : CUT) * (heat[peak] - least);
  let [left, top, right, bottom] = [side, side, 0, 0];
  const inside = new Set(isExpanse ? [...heat.keys()].filter((cell) => heat[cell] >= cut) : [peak]);
  for (const cell of inside) {
    const [x, y] = [cell % side, Math.floor(cell / side)];
    [left, top, right, bottom] = [Math.min(left, x), Math.min(top, y), Math.max(right, x + 1), Math.max(bottom, y + 1)];
    for (const next of neighboursOf(cell, side)) if (heat[next] >= cut) inside.add(next);
  }
  // Sizes are rounded down, so that rounding never takes a box past the edge.
  const fraction = (cells: number) => Math.floor((cells / side) * 1e4) / 1e4;
  const box: Box = [fraction(left), fraction(top), fraction(right - left), fraction(bottom - top)];
  return {
    box: box[2] * box[3] > WHOLE_PHOTO_SHARE ? null : box,
    peak: [((peak % side) + 0.5) / side, (Math.floor(peak / side) + 0.5) / side],
  };
}

/** Resamples a square grid with a Gaussian, one axis at a time. */
function enlarge(patches: Float32Array, side: number): Float32Array {
  const grid = side / CELLS_PER_PATCH;
  const weights = Array.from({ length: side }, (_, cell) => {
    const at = (cell + 0.5) / CELLS_PER_PATCH - 0.5;
    const row = new Float32Array(grid).map((_, patch) => Math.exp(-0.5 * ((patch - at) / BLUR) ** 2));
    const total = row.reduce((sum, weight) => sum + weight);
    return row.map((weight) => weight / total);
  });
  const transposedPass = (values: Float32Array) => {
    const rows = values.length / grid;
    const result = new Float32Array(side * rows);
    for (let cell = 0; cell < side; cell++) {
      for (let row = 0; row < rows; row++) result[cell * rows + row] = dot(weights[cell], rowOf(values, row, grid));
    }
    return result;
  };
  return transposedPass(transposedPass(patches));
}
