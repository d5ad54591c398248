import type { Schedule } from "./backbone.js";

/** Tokens are merged after the attention of the blocks this far down the tower. */
export const MERGE_DEPTHS = [3, 5, 7, 9].map((block) => (block + 0.5) / 12);

/** No fewer than `minTokens` are kept, so that each region of a bag can have its own. */
export function scheduleOf(shares: readonly number[], patches: number, minTokens: number): Schedule {
  return shares.map((share) => Math.max(minTokens, Math.round(share * patches)));
}
