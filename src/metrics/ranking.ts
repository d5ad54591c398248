import { mean, range, rankDescending } from "../math/vectors.js";

/** [photos][tags]. */
export type ScoreTable = readonly ArrayLike<number>[];
/** The true tags of each photo. */
export type Truth = readonly ReadonlySet<number>[];

export interface PrecisionRecall {
  precision: number;
  recall: number;
  f1: number;
}

/** The mean precision at each true item. Tied items count together, so their order cannot matter. NaN with none true. */
export function averagePrecision(scores: ArrayLike<number>, isTrue: (item: number) => boolean): number {
  const order = rankDescending(scores);
  let [hits, counted, sum] = [0, 0, 0];
  for (const [rank, item] of order.entries()) {
    if (isTrue(item)) hits++;
    if (scores[order[rank + 1]] === scores[item]) continue;
    sum += ((hits - counted) * hits) / (rank + 1);
    counted = hits;
  }
  return sum / hits;
}

/** mAP: each tag's average precision over photos, averaged over the tags that some photo has. */
export function meanAveragePrecision(scores: ScoreTable, truth: Truth): number {
  const ofTag = (tag: number) =>
    averagePrecision(
      scores.map((row) => row[tag]),
      (photo) => truth[photo].has(tag),
    );
  return mean(
    range(scores[0]?.length ?? 0)
      .map(ofTag)
      .filter(Number.isFinite),
  );
}

/** MiAP: each photo's average precision over tags, averaged over the photos that have a tag. */
export function meanImageAveragePrecision(scores: ScoreTable, truth: Truth): number {
  return mean(
    scores.map((row, photo) => averagePrecision(row, (tag) => truth[photo].has(tag))).filter(Number.isFinite),
  );
}

export function withF1(precision: number, recall: number): PrecisionRecall {
  return { precision, recall, f1: (2 * precision * recall) / (precision + recall) || 0 };
}

/** True positives summed over photos, over all predicted tags and over all true tags. */
export function pooledPrecisionRecall(predicted: readonly (readonly number[])[], truth: Truth): PrecisionRecall {
  const hits = mean(predicted.map((tags, photo) => tags.filter((tag) => truth[photo].has(tag)).length));
  return withF1(
    hits / mean(predicted.map((tags) => tags.length)) || 0,
    hits / mean(truth.map((tags) => tags.size)) || 0,
  );
}

export function topTags(scores: ScoreTable, count: number): number[][] {
  return scores.map((row) => rankDescending(row).slice(0, count));
}

export function tagsAbove(scores: ScoreTable, threshold: number): number[][] {
  return scores.map((row) => range(row.length).filter((tag) => row[tag] >= threshold));
}
