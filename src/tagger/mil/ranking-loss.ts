import { sigmoid } from "../../base/math/vectors.js";

/** Rahman and Khan's loss: the mean over pairs of a true tag p and another n of log(1 + exp(o_n − o_p)). 0 with no pair. */
export function rankingLoss(logits: ArrayLike<number>, tags: ReadonlySet<number>) {
  const logitGradient = new Float64Array(logits.length);
  const pairs = tags.size * (logits.length - tags.size);
  let loss = 0;
  for (let other = 0; other < logits.length; other++) {
    if (tags.has(other)) continue;
    for (const tag of tags) {
      const gap = logits[other] - logits[tag];
      const slope = sigmoid(gap) / pairs;
      loss += (Math.max(gap, 0) + Math.log1p(Math.exp(-Math.abs(gap)))) / pairs;
      logitGradient[other] += slope;
      logitGradient[tag] -= slope;
    }
  }
  return { loss, logitGradient };
}
