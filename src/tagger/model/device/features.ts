import type { Features } from "../backbone.js";

/** The largest of ‖actual − expected‖ / ‖expected‖ over the three outputs. Infinite for a NaN or a wrong size. */
export function relativeError(actual: Features, expected: Features): number {
  const errors = (["logits", "values", "affinity"] as const).map((name) => {
    const [a, b] = [actual[name].data, expected[name].data];
    if (a.length !== b.length) return Number.POSITIVE_INFINITY;
    let [missed, whole] = [0, 0];
    for (let i = 0; i < b.length; i++) {
      missed += (a[i] - b[i]) ** 2;
      whole += b[i] ** 2;
    }
    return Math.sqrt(missed / whole);
  });
  return errors.some(Number.isNaN) ? Number.POSITIVE_INFINITY : Math.max(...errors);
}
