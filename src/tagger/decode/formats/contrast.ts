import type { Picture } from "../picture.js";

/** A first frame with this contrast shows something, whatever follows. Most photos have from 40 to 80. */
const MIN_FIRST_CONTRAST = 24;

/** The standard deviation of an RGB picture's levels about each channel's mean. */
export function contrastOf(rgb: Uint8Array): number {
  const sums = [0, 0, 0];
  let squares = 0;
  for (let i = 0; i < rgb.length; i++) {
    sums[i % 3] += rgb[i];
    squares += rgb[i] ** 2;
  }
  const ofMeans = sums.reduce((total, sum) => total + sum ** 2, 0) / (rgb.length / 3);
  return Math.sqrt(Math.max(0, squares - ofMeans) / rgb.length);
}

export const mayFadeIn = (first: Picture) => contrastOf(first.data) < MIN_FIRST_CONTRAST;

/** The first frame stands for an animation, unless another shows far more. */
export const showsMore = (contrast: number, firstContrast: number) => contrast > 2 * firstContrast + 1;
