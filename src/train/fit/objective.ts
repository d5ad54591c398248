import { type Matrix, rowsOf } from "../../base/math/matrix.js";
import type { Tensors } from "../../base/onnx/tape.js";
import { likelihood } from "../../tagger/dpp/likelihood.js";
import type { HeadPass } from "../../tagger/mil/head-net.js";
import { rankingLoss } from "../../tagger/mil/ranking-loss.js";
import { kernelOf, marginalLogits } from "../../tagger/score/head-scorer.js";
import { meanAveragePrecision, meanImageAveragePrecision, type Truth } from "../metrics/ranking.js";

/**
 * `joint`: the DPP likelihood, with the MIL scores as quality and a learned similarity. `independent`: the same with
 * S = I, which is the logistic loss. `ranking`: the MIL paper's pairwise loss.
 */
export const LOSSES = ["joint", "independent", "ranking"] as const;
export type Loss = (typeof LOSSES)[number];

/** The mean loss of some photos, and its gradient in their logits and in the `kernel`, if the weights have one. */
export function lossOf(kind: Loss, weights: Tensors, logits: Matrix, truth: Truth) {
  const gradient = new Float32Array(logits.data.length);
  const kernel = weights.kernel && { ...weights.kernel, data: new Float32Array(weights.kernel.data.length) };
  let total = 0;
  for (const [photo, row] of rowsOf(logits).entries()) {
    const result: ReturnType<typeof likelihood> =
      kind === "ranking"
        ? rankingLoss(row, truth[photo])
        : likelihood(kernelOf(weights), row, truth[photo], Boolean(kernel));
    total += result.loss;
    gradient.set(
      result.logitGradient.map((value) => value / logits.rows),
      photo * logits.columns,
    );
    const { factorGradient = [] } = result;
    for (let i = 0; i < factorGradient.length; i++) kernel.data[i] += factorGradient[i] / logits.rows;
  }
  return { loss: total / logits.rows, gradient, kernel };
}

/** The loss of a pass, and its gradient in everything that the pass and the loss learn. */
export async function gradientsOf(
  kind: Loss,
  weights: Tensors,
  pass: HeadPass,
  truth: Truth,
): Promise<{ loss: number; gradients: Tensors }> {
  const { loss, gradient, kernel } = lossOf(kind, weights, pass.logits, truth);
  return { loss, gradients: { ...(await pass.backward(gradient)), ...(kernel && { kernel }) } };
}

export interface ValidationMeasures {
  loss: number;
  MiAP: number;
  mAP: number;
}

export function validationMeasures(kind: Loss, weights: Tensors, logits: Matrix, truth: Truth): ValidationMeasures {
  const scores = rowsOf(logits).map((row) => marginalLogits(weights, row));
  return {
    loss: lossOf(kind, weights, logits, truth).loss,
    MiAP: meanImageAveragePrecision(scores, truth),
    mAP: meanAveragePrecision(scores, truth),
  };
}
