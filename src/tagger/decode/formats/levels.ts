import { srgbOf } from "./colour.js";

/** Turns a sample into a level to show, from 0 to 1. */
export type Curve = (sample: number) => number;

/** At most, at each end, so that a hot pixel or a glint does not set the range. */
const CLIPPED_SHARE = 0.002;
/** A picture whose median is darker than this is taken for linear light, and brightened to at least the second. */
const [DARKEST_ENCODED, DARKEST_LINEAR] = [0.33, 0.1];
/** Beyond this, a sample stands for "no data". */
const MAX_SAMPLE = 1e30;

/**
 * Float, signed and 32-bit samples have no agreed black and white, so these are found from the samples themselves.
 * `white` is what their type suggests. `isAsStored` says that they fit it, so that a colour profile describes them.
 */
export function curveFor(samples: Float32Array, white: number): { curve: Curve; isAsStored: boolean } {
  const all = samples.filter((sample) => Math.abs(sample) < MAX_SAMPLE).sort();
  // The very lowest and highest values are often a fill, such as -9999, or a burnt-out sky.
  const inner = all.subarray(all.lastIndexOf(all[0]) + 1, all.indexOf(all[all.length - 1]));
  const sorted = inner[0] < inner[inner.length - 1] ? inner : all;
  const at = (share: number) => sorted[Math.round(share * (sorted.length - 1))] ?? 0;
  const [from, median, to] = [at(CLIPPED_SHARE), at(0.5), at(1 - CLIPPED_SHARE)];
  // Only what lies far from the rest is clipped.
  const reach = (to - from) / 4;
  const [low = 0, high = 0] = [
    all.find((sample) => sample >= from - reach),
    all.findLast((sample) => sample <= to + reach),
  ];

  const fits = low >= -0.05 * white && high <= 1.05 * white && high >= white / 4;
  // Temperatures and heights start far from 0, but light does not.
  const black = fits || (low > 0 && low < high / 2) ? 0 : low;
  const range = (fits ? white : high) - black || 1;
  const middle = (median - black) / range;
  // Only linear light has highlights many times brighter than white.
  const isLinear = middle > 0 && (middle < DARKEST_ENCODED || all[all.length - 1] - black > 4 * range);
  const gain = isLinear ? Math.max(1, DARKEST_LINEAR / middle) : 1;
  const curve: Curve = (sample) => {
    const level = Math.min(1, Math.max(0, (gain * (sample - black)) / range)) || 0;
    return isLinear ? srgbOf(level) : level;
  };
  return { curve, isAsStored: median > white / 100 && median < white && low >= -0.05 * white };
}
