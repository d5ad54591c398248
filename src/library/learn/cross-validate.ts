import { mean, sigmoid } from "../../base/math/vectors.js";
import type { Probe } from "../../tagger/score/head-file.js";
import { withheld } from "../../tagger/score/probes.js";
import { averagePrecision } from "../../train/metrics/ranking.js";
import {
  type Calibrated,
  type Checkpoint,
  calibrated,
  distinct,
  type FeatureSpace,
  fitProbe,
  median,
} from "./probe.js";

/** Near-duplicates count as one. */
export const MIN_PHOTOS = { give: 5, withhold: 3 };
/** What a photo without the keyword weighs against an example, at most and at least. */
const ABSENCE = { keyworded: [0.6, 0.1], bare: [0.4, 0.02] };
/** Among the photos that fit a word as well as its examples do, the unlabelled weigh no more than this share of those. */
const MAX_UNLABELLED_SHARE = 0.3;
/** What a tag that the owner has let stand weighs against one that they rejected. */
const UNREVIEWED = 0.2;
/** The photos that do not get a rejected tag weigh this much in all, so that it survives on photos of a new kind. */
const ELSEWHERE = 2;
/** Held-out examples must outrank this share of the other photos, and beat chance by this many deviations. */
const [MIN_AUC, MIN_DEVIATIONS] = [0.85, 3.3];

/** What a library says of one word. Photos are rows of a space. */
export interface ProbeLabels {
  effect: Probe["effect"];
  examples: readonly number[];
  rejections: readonly number[];
  /** How many of the library's photos each unlabelled row stands for; 0 for a row that is to be ignored. */
  standsFor: Float32Array;
  /** Whether each row has any keyword of the owner's. */
  keyworded: Uint8Array;
  /** The tagger's own log-odds, for a word that it knows. */
  base?: Float32Array;
  minConfidence: number;
}

/** How a word fares on held-out photos. */
export interface Measures {
  /** Examples that get the word, and those that do not. */
  found: number;
  missed: number;
  /** Photos that get it although the owner rejected it there. */
  repeated: number;
  /** Photos that get it, of which the owner has said nothing. */
  others: number;
  /** The missed and the repeated, and a part of one for each other photo that gains or loses the word. */
  mistakes: number;
  /** Of the examples among all the photos; null without examples. */
  averagePrecision: number | null;
}

export interface Validation {
  /** Undefined if held-out photos do not show that it can be learned. */
  probe?: Calibrated & { seen: Set<number>; positives: Set<number> };
  /** Measures any probe's log-odds on the same photos, or the tagger with no probe. */
  measure(logits?: Float32Array): Measures;
}

/** Fits a word's probe, by cross-validation. Undefined with too few photos. */
export async function crossValidate(
  space: FeatureSpace,
  labels: ProbeLabels,
  pause: Checkpoint,
): Promise<Validation | undefined> {
  const { effect, standsFor, base, minConfidence } = labels;
  const [examples, rejections] = [await distinct(space, labels.examples), await distinct(space, labels.rejections)];
  const [positives, negatives] = effect === "give" ? [examples, rejections] : [rejections, examples];
  if (positives.length < MIN_PHOTOS[effect]) return undefined;
  const unlabelled = [...standsFor.keys()].filter((photo) => standsFor[photo] > 0);
  const known = (photo: number) => base?.[photo] ?? Number.NEGATIVE_INFINITY;
  const isGiven = (logit: number) => sigmoid(logit) >= minConfidence;
  // Where the tagger already sees a word, a missing keyword says nothing against it.
  const against = effect === "give" ? unlabelled.filter((photo) => known(photo) < 0) : unlabelled;
  const fit = await fitProbe(space, { positives, negatives, unlabelled: against }, pause);

  const sampleWeights =
    effect === "give"
      ? unlabelledWeights(
          labels,
          against,
          positives.map((photo) => fit.scores[photo]),
          fit.scores,
        )
      : standsFor.map((count, photo) =>
          isGiven(known(photo)) ? count * UNREVIEWED : count && ELSEWHERE / unlabelled.length,
        );
  for (const photo of [...positives, ...negatives]) sampleWeights[photo] = 1;
  const isSeen = effect === "withhold" || isSignificant(fit.scores, positives, [...against, ...negatives]);
  const probe = isSeen ? calibrated(space, fit, positives, sampleWeights) : undefined;

  function measure(probeLogits?: Float32Array): Measures {
    const logitOf = (photo: number) => {
      if (!probeLogits) return known(photo);
      return effect === "give"
        ? Math.max(known(photo), probeLogits[photo])
        : withheld(known(photo), probeLogits[photo]);
    };
    const given = (photos: readonly number[]) => photos.filter((photo) => isGiven(logitOf(photo))).length;
    const changed = unlabelled.filter((photo) => isGiven(logitOf(photo)) !== isGiven(known(photo)));
    const [found, repeated] = [given(examples), given(rejections)];
    const missed = examples.length - found;
    const ranked = [...examples, ...rejections, ...unlabelled].map(logitOf);
    return {
      ...{ found, missed, repeated, others: given(unlabelled) },
      mistakes: changed.reduce((sum, photo) => sum + sampleWeights[photo], missed + repeated),
      averagePrecision: examples.length > 0 ? averagePrecision(ranked, (at) => at < examples.length) : null,
    };
  }
  return { probe: probe && { ...probe, seen: fit.seen, positives: new Set(positives) }, measure };
}

/**
 * A crowd of unlabelled photos just like the examples is more likely the same pet, never keyworded, than a crowd of
 * mistakes, so their weight falls as they grow. The floor keeps a vague word from spreading without limit.
 */
function unlabelledWeights(
  { standsFor, keyworded }: ProbeLabels,
  unlabelled: readonly number[],
  exampleScores: readonly number[],
  scores: Float32Array,
): Float32Array {
  const rangeOf = (photo: number) => (keyworded[photo] ? ABSENCE.keyworded : ABSENCE.bare);
  const usual = median(exampleScores);
  const crowd = unlabelled.reduce(
    (sum, photo) => sum + (scores[photo] >= usual ? standsFor[photo] * rangeOf(photo)[0] : 0),
    0,
  );
  const discount = Math.min(1, (MAX_UNLABELLED_SHARE * exampleScores.length) / 2 / crowd);
  const sampleWeights = new Float32Array(scores.length);
  for (const photo of unlabelled) {
    const [most, least] = rangeOf(photo);
    sampleWeights[photo] = standsFor[photo] * Math.max(least, discount * most);
  }
  return sampleWeights;
}

/** The Mann-Whitney test. */
function isSignificant(scores: Float32Array, positives: readonly number[], others: readonly number[]): boolean {
  const [n, m] = [positives.length, others.length];
  const auc = mean(
    positives.map((photo) => others.reduce((below, other) => below + Number(scores[other] < scores[photo]), 0) / m),
  );
  return auc >= MIN_AUC && (auc - 0.5) * Math.sqrt((12 * n * m) / (n + m + 1)) >= MIN_DEVIATIONS;
}
