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
export const BOX = { blur: 0.6, cut: 0.6, floor: 0, useMin: 1, peakBlur: 0.6 };
const WHOLE_PHOTO_SHARE = 0.9;

/** A word's score for each patch, from its scores for the bag's instances. */
export function patchScores({ owners }: Pick<Bag, "owners">, instanceScores: ArrayLike<number>): Float32Array {
  return Float32Array.from(owners, (region) => instanceScores[1 + region]);
}

/** Smooths the patches' scores on a finer grid, and bounds the connected cells around the peak that score near it. */
export function locate(patches: Float32Array): Location {
  const side = Math.sqrt(patches.length) * CELLS_PER_PATCH;
  const heat = enlarge(patches, side);
  let [peak, least] = [0, Number.POSITIVE_INFINITY];
  for (let cell = 0; cell < heat.length; cell++) {
    if (heat[cell] > heat[peak]) peak = cell;
    least = Math.min(least, heat[cell]);
  }
  if (!BOX.useMin) least = Math.min(BOX.floor, heat[peak]);
  const cut = least + BOX.cut * (heat[peak] - least);
  let [left, top, right, bottom] = [side, side, 0, 0];
  const inside = new Set([peak]);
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
    const row = new Float32Array(grid).map((_, patch) => Math.exp(-0.5 * ((patch - at) / BOX.blur) ** 2));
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
