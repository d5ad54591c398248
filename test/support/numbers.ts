import { gaussians, seededRandom } from "../../src/base/math/random.js";
import { normalise, range } from "../../src/base/math/vectors.js";

/** Infinite when the lengths differ and NaN when a value is, so that neither can pass for close. */
export function largestDifference(a, b) {
  if (a.length !== b.length) return Number.POSITIVE_INFINITY;
  return range(a.length).reduce((largest, i) => Math.max(largest, Math.abs(a[i] - b[i])), 0);
}

export function unitRows(seed, count, dim) {
  const random = seededRandom(seed);
  return range(count).map(() => normalise(gaussians(random, dim)));
}

export function matrixOf(rows) {
  return Float32Array.from(rows.flatMap((row) => [...row]));
}

export function noisePixels(seed, size) {
  const random = seededRandom(seed);
  return { size, data: Uint8Array.from({ length: size * size * 3 }, () => 256 * random()) };
}

/** [sets, patches] masks from lists of patches. */
export function masksFor(sets, patches) {
  return matrixOf(sets.map((members) => range(patches).map((patch) => Number(members.includes(patch)))));
}
