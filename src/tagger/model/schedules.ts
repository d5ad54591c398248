import type { Schedule } from "./backbone.js";

/** Tokens are merged after the attention of the blocks this far down the tower. */
export const MERGE_DEPTHS = [3, 5, 7, 9].map((block) => (block + 0.5) / 12);

/** The share of the patches that go on from each of those depths; docs/speed.md says how they were chosen. */
const KEPT_SHARES = {
  balanced: [0.96, 0.82, 0.68, 0.56],
  fast: [0.58, 0.45, 0.37, 0.32],
};

/** No fewer than `least` tokens are kept, so that each region of a bag can have its own. */
export function scheduleOf(pace: keyof typeof KEPT_SHARES, patches: number, least: number): Schedule {
  return KEPT_SHARES[pace].map((share) => Math.max(least, Math.round(share * patches)));
}
