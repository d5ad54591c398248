export const POOLINGS = ["soft", "max", "mean"] as const;
export type Pooling = (typeof POOLINGS)[number];

/** Soft pooling is log-mean-exp at this temperature: near the maximum, but every good region gets some gradient. */
const TEMPERATURE = 0.5;

/**
 * Pools one photo's `scores` [regions, tags] over its regions, with each region's `bonuses` added.
 * `shares` [regions, tags] is filled with the derivative of each pooled score in each region's score.
 */
export function pool(kind: Pooling, scores: Float32Array, bonuses: Float32Array, shares: Float32Array): Float32Array {
  const regions = bonuses.length;
  const tags = scores.length / regions;
  const pooled = new Float32Array(tags);
  if (kind === "mean") {
    for (let at = 0; at < scores.length; at++) pooled[at % tags] += scores[at] / regions;
    shares.fill(1 / regions);
    return pooled;
  }
  const winners = new Int32Array(tags);
  pooled.fill(Number.NEGATIVE_INFINITY);
  for (let region = 0, at = 0; region < regions; region++) {
    for (let tag = 0; tag < tags; tag++, at++) {
      if (scores[at] + bonuses[region] <= pooled[tag]) continue;
      pooled[tag] = scores[at] + bonuses[region];
      winners[tag] = at;
    }
  }
  if (kind === "max") {
    shares.fill(0);
    for (const at of winners) shares[at] = 1;
    return pooled;
  }
  const totals = new Float32Array(tags);
  for (let region = 0, at = 0; region < regions; region++) {
    for (let tag = 0; tag < tags; tag++, at++) {
      shares[at] = Math.exp((scores[at] + bonuses[region] - pooled[tag]) / TEMPERATURE);
      totals[tag] += shares[at];
    }
  }
  for (let at = 0; at < shares.length; at += tags) for (let tag = 0; tag < tags; tag++) shares[at + tag] /= totals[tag];
  return pooled.map((best, tag) => best + TEMPERATURE * Math.log(totals[tag] / regions));
}
