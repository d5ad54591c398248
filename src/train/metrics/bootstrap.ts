import type { Random } from "../../base/math/random.js";
import { range } from "../../base/math/vectors.js";

/**
 * The 95% percentile interval of a measure, over `count` photos drawn with replacement.
 * Resamples on which the measure is NaN are left out.
 */
export function bootstrapInterval(
  count: number,
  measure: (photos: number[]) => number,
  random: Random,
  resamples = 200,
): [number, number] {
  const values = range(resamples)
    .map(() => measure(range(count).map(() => Math.floor(random() * count))))
    .filter((value) => !Number.isNaN(value))
    .sort((a, b) => a - b);
  const quantile = (share: number) => {
    const place = share * (values.length - 1);
    const [below, above] = [values[Math.floor(place)], values[Math.ceil(place)]];
    return below + (above - below) * (place % 1);
  };
  return [quantile(0.025), quantile(0.975)];
}
