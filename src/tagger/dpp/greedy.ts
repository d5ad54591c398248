interface GreedyProblem {
  /** q², the diagonal of L = diag(q) S diag(q). */
  quality: ArrayLike<number>;
  /** S, positive semi-definite with a unit diagonal. Only the rows of picked items are asked for. */
  similarity(a: number, b: number): number;
  /** Pairs that may not both be picked. */
  excludes(picked: number, other: number): boolean;
  limit: number;
  /** Selection stops when no item would multiply the determinant by more than this. */
  minGain: number;
}

interface GreedyResult {
  picked: number[];
  /** For each item, the factor by which it multiplied det(L_Y), or would have when it was last considered. */
  gains: Float64Array;
  /** For an item that was ruled out, the pick that did it. */
  excludedBy: Map<number, number>;
}

/** Greedy MAP inference for a DPP by incremental Cholesky rows, in O(k² N) (Chen et al., 2018). */
export function selectGreedily({ quality, similarity, excludes, limit, minGain }: GreedyProblem): GreedyResult {
  // The rows factor S, not L: det(L_Y) = det(S_Y) Π q², and S is well scaled where q may not be.
  const residuals = new Float64Array(quality.length).fill(1);
  const gains = Float64Array.from(quality);
  const open = new Set(gains.keys());
  const rows: Float64Array[] = [];
  const picked: number[] = [];
  const excludedBy = new Map<number, number>();
  while (picked.length < limit) {
    let best = -1;
    for (const item of open) if (gains[item] > (best < 0 ? minGain : gains[best])) best = item;
    if (best < 0) break;
    picked.push(best);
    open.delete(best);
    const row = new Float64Array(quality.length);
    for (const item of open) {
      if (excludes(best, item)) {
        excludedBy.set(item, best);
        open.delete(item);
        continue;
      }
      const explained = rows.reduce((sum, earlier) => sum + earlier[best] * earlier[item], 0);
      row[item] = (similarity(best, item) - explained) / Math.sqrt(residuals[best]);
      residuals[item] = Math.max(0, residuals[item] - row[item] ** 2);
      gains[item] = quality[item] * residuals[item];
    }
    rows.push(row);
  }
  return { picked, gains, excludedBy };
}
