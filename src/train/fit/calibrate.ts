import { fitLogistic } from "../../base/math/logistic.js";
import { mean, sigmoid } from "../../base/math/vectors.js";
import { type ScoreTable, type Truth, tagsAbove } from "../metrics/ranking.js";
import { ordinaryMeasures } from "../metrics/semantic.js";

/** A tag is never given by default at less than the lowest of these. Ties go to the earlier. */
const THRESHOLDS = [0.5, 0.45, 0.4, 0.35, 0.3, 0.25];
const MIN_SCALE = 0.05;

/**
 * Platt scaling on held-out photos: the scale and shift that turn scores into log-odds, and the least confidence with
 * the best F1. With `areLogOdds`, few photos leave the scores nearly as they are.
 */
export function calibrate(
  scores: ScoreTable,
  truth: Truth,
  areLogOdds: boolean,
): { calibration: [number, number]; minConfidence: number } {
  const all = scores.flatMap((row) => Array.from(row));
  const centre = areLogOdds ? 0 : mean(all);
  const spread = areLogOdds ? 1 : Math.sqrt(mean(all.map((score) => (score - centre) ** 2))) || 1;
  const pairs = scores.flatMap((row, photo) =>
    Array.from(row, (score, tag) => ({
      features: [(score - centre) / spread, 1],
      offset: areLogOdds ? score : 0,
      isTrue: truth[photo].has(tag),
    })),
  );
  const [slope, base] = pairs.length > 0 ? fitLogistic(pairs, areLogOdds ? 10 : 0.1) : [0, 0];
  const scale = Math.max(slope + Number(areLogOdds), MIN_SCALE) / spread;
  const shift = base - scale * centre;
  const confidences = scores.map((row) => Array.from(row, (score) => sigmoid(scale * score + shift)));
  const f1s = THRESHOLDS.map((threshold) => ordinaryMeasures(tagsAbove(confidences, threshold), truth).f1);
  return { calibration: [scale, shift], minConfidence: THRESHOLDS[f1s.indexOf(Math.max(...f1s))] };
}
