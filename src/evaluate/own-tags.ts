import type { Box } from "../core/records.js";
import { mean } from "../math/vectors.js";
import { isLocated, pointsAt } from "../metrics/boxes.js";
import {
  meanAveragePrecision,
  meanImageAveragePrecision,
  type PrecisionRecall,
  pooledPrecisionRecall,
  type ScoreTable,
  type Truth,
  tagsAbove,
  topTags,
} from "../metrics/ranking.js";
import type { Location } from "../mil/boxes.js";
import type { Engine } from "../tagger/engine.js";
import { entryNamed } from "../vocabulary/vocabulary.js";
import type { EncodedPhoto } from "../train/encode-photos.js";

export interface RankingMeasures {
  mAP: number;
  MiAP: number;
  at3: PrecisionRecall;
  at5: PrecisionRecall;
}

export interface MethodMeasures extends RankingMeasures {
  /** Over every (photo, true tag) pair that has a true box; null when none has. */
  corLoc: number | null;
  pointing: number | null;
  /** Of the tags whose confidence is at least a half; null for a method with no confidence. */
  atHalf: PrecisionRecall | null;
}

const CENTRE: Location = { box: null, peak: [0.5, 0.5] };

export function rankingMeasures(scores: ScoreTable, truth: Truth): RankingMeasures {
  const [at3, at5] = [3, 5].map((count) => pooledPrecisionRecall(topTags(scores, count), truth));
  return { mAP: meanAveragePrecision(scores, truth), MiAP: meanImageAveragePrecision(scores, truth), at3, at5 };
}

/** Measures fewtags and the whole-photo baseline on a data set's own tags. `words` holds the word to ask for each. */
export async function evaluateOwnTags(engine: Engine, photos: readonly EncodedPhoto[], words: readonly string[]) {
  const ready = await engine.vocabulary({ tags: words });
  const entries = words.map(entryNamed(ready.vocabulary));
  const judged = await Promise.all(
    photos.map(async ({ bag, boxes }) => {
      const boxed = [...new Set(boxes.map(({ tag }) => tag))];
      const request = { limit: 0, minConfidence: 1, select: "top" as const, scores: true, baseline: true };
      const judgement = await engine.judge(bag, ready, { ...request, locate: boxed.map((tag) => entries[tag]) });
      const { confidences = [], wholePhoto = [], locations } = judgement;
      return {
        confidences: entries.map((entry) => confidences[entry]),
        cosines: entries.map((entry) => wholePhoto[entry]),
        pairs: boxed.map((tag, i) => ({
          found: locations[i],
          truth: boxes.flatMap((each) => (each.tag === tag ? [each.box] : [])),
        })),
      };
    }),
  );
  const truth = photos.map(({ tags }) => tags);
  const pairs = judged.flatMap((photo) => photo.pairs);
  const confidences = judged.map((photo) => photo.confidences);
  const fewtags: MethodMeasures = {
    ...rankingMeasures(confidences, truth),
    ...boxMeasures(pairs),
    atHalf: pooledPrecisionRecall(tagsAbove(confidences, 0.5), truth),
  };
  const wholePhoto: MethodMeasures = {
    ...rankingMeasures(
      judged.map((photo) => photo.cosines),
      truth,
    ),
    ...boxMeasures(pairs.map((pair) => ({ ...pair, found: CENTRE }))),
    atHalf: null,
  };
  return { fewtags, wholePhoto };
}

function boxMeasures(pairs: { found: Location; truth: Box[] }[]) {
  if (pairs.length === 0) return { corLoc: null, pointing: null };
  return {
    corLoc: mean(pairs.map(({ found, truth }) => Number(isLocated(found.box, truth)))),
    pointing: mean(pairs.map(({ found, truth }) => Number(pointsAt(found.peak, truth)))),
  };
}
