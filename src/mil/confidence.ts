/** What a word's confidence is computed from. None of it depends on the other words that were asked for. */
export interface Evidence {
  /** Its standardised score on the whole photo. */
  whole: number;
  /** Its standardised score on its best region: max pooling over the bag. */
  best: number;
  distinctness: number;
  /** From 1 (rare) to 5 (in many photos); may be fractional. */
  prior: number;
}

/** Fitted on coco-dev's train split by `npm run fit-confidence`; see docs/method.md. */
export const WEIGHTS = { whole: 0.85, best: 0.88, distinctness: 7, bias: -13.6 };

/** Log-odds for priors 1 to 5. */
export const PRIOR_LOGITS = [-1.5, -0.7, 0, 0.75, 2.6];

/** Past the usual distance, a word is rare, not clearer. */
export function cappedDistinctness(distinctness: number): number {
  return Math.min(distinctness, 1);
}

export function priorLogit(prior: number): number {
  const below = Math.min(Math.floor(prior), 4);
  return PRIOR_LOGITS[below - 1] + (prior - below) * (PRIOR_LOGITS[below] - PRIOR_LOGITS[below - 1]);
}

/** The log-odds that a word is true of a photo. */
export function logitOf({ whole, best, distinctness, prior }: Evidence): number {
  const seen = WEIGHTS.whole * whole + WEIGHTS.best * best;
  return seen + WEIGHTS.distinctness * cappedDistinctness(distinctness) + priorLogit(prior) + WEIGHTS.bias;
}
