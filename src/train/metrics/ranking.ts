import { mean, range, rankDescending } from "../../base/math/vectors.js";

/** [photos][tags]. */
export type ScoreTable = readonly ArrayLike<number>[];
/** The true tags of each photo. */
export type Truth = readonly ReadonlySet<number>[];
/** Each photo's predicted tags, best first. */
export type TagLists = readonly (readonly number[])[];

export function truthOf(photos: readonly { tags: ReadonlySet<number> }[]): Truth {
  return photos.map(({ tags }) => tags);
}

export interface PrecisionRecall {
  precision: number;
  recall: number;
  f1: number;
}

/** The mean precision at each true item. Tied items count together, so their order cannot matter. NaN with none true. */
export function averagePrecision(scores: ArrayLike<number>, isTrue: (item: number) => boolean): number {
  const trueItems: number[] = [];
  for (let item = 0; item < scores.length; item++) if (isTrue(item)) trueItems.push(item);
  return averagePrecisionOf(scores, trueItems);
}

/** Sorts only the true items, and places the others among them by bisection. */
function averagePrecisionOf(scores: ArrayLike<number>, trueItems: readonly number[]): number {
  const trueScores = trueItems.map((item) => scores[item]).sort((a, b) => b - a);
  if (trueScores.length === 0) return Number.NaN;
  const binCounts = new Int32Array(trueScores.length);
  const lowest = trueScores[trueScores.length - 1];
  for (let item = 0; item < scores.length; item++) {
    const score = scores[item];
    if (score < lowest) continue;
    let low = 0;
    for (let high = trueScores.length - 1; low < high; ) {
      const middle = (low + high) >> 1;
      if (score >= trueScores[middle]) high = middle;
      else low = middle + 1;
    }
    binCounts[low]++;
  }
  let [rank, counted, sum] = [0, 0, 0];
  for (let hits = 1; hits <= trueScores.length; hits++) {
    rank += binCounts[hits - 1];
    if (trueScores[hits] === trueScores[hits - 1]) continue;
    sum += ((hits - counted) * hits) / rank;
    counted = hits;
  }
  return sum / trueScores.length;
}

/** mAP: each tag's average precision over photos, averaged over the tags that some photo has. */
export function meanAveragePrecision(scores: ScoreTable, truth: Truth): number {
  const photosOf = range(scores[0]?.length ?? 0).map((): number[] => []);
  for (const photo of scores.keys()) for (const tag of truth[photo]) photosOf[tag]?.push(photo);
  const column = new Float64Array(scores.length);
  const ofTag = (photos: number[], tag: number) => {
    for (let photo = 0; photo < column.length; photo++) column[photo] = scores[photo][tag];
    return averagePrecisionOf(column, photos);
  };
  return mean(photosOf.map(ofTag).filter(Number.isFinite));
}

/** MiAP: each photo's average precision over tags, averaged over the photos that have a tag. */
export function meanImageAveragePrecision(scores: ScoreTable, truth: Truth): number {
  const ofPhoto = (row: ArrayLike<number>, photo: number) => {
    const ranked = [...truth[photo]].filter((tag) => row[tag] !== undefined);
    return averagePrecisionOf(row, ranked);
  };
  return mean(scores.map(ofPhoto).filter(Number.isFinite));
}

export function withF1(precision: number, recall: number): PrecisionRecall {
  return { precision, recall, f1: (2 * precision * recall) / (precision + recall) || 0 };
}

/** True positives summed over photos, over all predicted tags and over all true tags. */
export function pooledPrecisionRecall(predicted: TagLists, truth: Truth): PrecisionRecall {
  const hits = mean(predicted.map((tags, photo) => tags.filter((tag) => truth[photo].has(tag)).length));
  return withF1(
    hits / mean(predicted.map((tags) => tags.length)) || 0,
    hits / mean(truth.map((tags) => tags.size)) || 0,
  );
}

/**
 * The Corel-5k convention: each tag's precision (0 if it is never predicted) and recall, averaged over the tags that
 * some photo has, and the F1 of the two means. `tagsWithHit` is N+.
 */
export function perTagMeasures(
  predicted: TagLists,
  truth: Truth,
  tags: number,
): PrecisionRecall & { tagsWithHit: number } {
  const [hits, predictions, present] = range(3).map(() => new Int32Array(tags));
  for (const [photo, chosen] of predicted.entries()) {
    for (const tag of truth[photo]) present[tag]++;
    for (const tag of new Set(chosen)) {
      predictions[tag]++;
      if (truth[photo].has(tag)) hits[tag]++;
    }
  }
  const counted = range(tags).filter((tag) => present[tag] > 0);
  const meanShareOf = (totals: Int32Array) => mean(counted.map((tag) => hits[tag] / totals[tag] || 0));
  return { ...withF1(meanShareOf(predictions), meanShareOf(present)), tagsWithHit: hits.filter(Boolean).length };
}

/** The share of each class's photos that rank it first, averaged over the classes that some photo has. */
export function meanClassAccuracy(ranked: TagLists, truth: Truth, tags: number): number {
  const firsts = ranked.map((row) => row.slice(0, 1));
  return perTagMeasures(firsts, truth, tags).recall;
}

export function topTags(scores: ScoreTable, count: number): number[][] {
  return scores.map((row) => rankDescending(row).slice(0, count));
}

export function tagsAbove(scores: ScoreTable, threshold: number): number[][] {
  return scores.map((row) => range(row.length).filter((tag) => row[tag] >= threshold));
}

export interface RankingMeasures {
  mAP: number;
  MiAP: number;
  at3: PrecisionRecall;
  at5: PrecisionRecall;
}

export function rankingMeasures(scores: ScoreTable, truth: Truth): RankingMeasures {
  const [at3, at5] = [3, 5].map((count) => pooledPrecisionRecall(topTags(scores, count), truth));
  return { mAP: meanAveragePrecision(scores, truth), MiAP: meanImageAveragePrecision(scores, truth), at3, at5 };
}
