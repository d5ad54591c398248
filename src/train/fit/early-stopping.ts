import type { Tensors } from "../../base/onnx/tape.js";
import type { ValidationMeasures } from "./objective.js";

/** Measured on the validation part. Epoch 0 is the start, and has no training loss. */
export interface Epoch extends ValidationMeasures {
  epoch: number;
  trainingLoss: number | null;
}

export interface Fit {
  weights: Tensors;
  curve: Epoch[];
  /** The epoch that `weights` are from. */
  bestEpoch: number;
}

interface TrainingLoop {
  epochs: number;
  /** Epochs without a gain before stopping. */
  patience: number;
  /** Whether the initial weights count as a result. */
  mayKeepStart?: boolean;
  /** Gives the epoch's training loss. */
  runEpoch(epoch: number): Promise<number>;
  /** Without it, every epoch is run and the last is kept. */
  measure?: () => Promise<ValidationMeasures>;
  snapshot(): Tensors;
}

/** Runs epochs until `measure` stops improving, and returns the `snapshot` of the best. */
export async function runWithEarlyStopping(loop: TrainingLoop): Promise<Fit> {
  const { epochs, patience, runEpoch, measure, snapshot } = loop;
  const curve: Epoch[] = measure ? [{ epoch: 0, trainingLoss: null, ...(await measure()) }] : [];
  let best = loop.mayKeepStart ? { weights: snapshot(), bestEpoch: 0 } : undefined;
  for (let epoch = 1; epoch <= epochs && epoch <= (best?.bestEpoch ?? epoch) + patience; epoch++) {
    const trainingLoss = await runEpoch(epoch);
    if (!measure) continue;
    curve.push({ epoch, trainingLoss, ...(await measure()) });
    if (!best || stoppingCriterion(curve[epoch]) > stoppingCriterion(curve[best.bestEpoch]))
      best = { weights: snapshot(), bestEpoch: epoch };
  }
  return { curve, ...(best ?? { weights: snapshot(), bestEpoch: epochs }) };
}

/** `second` went on from the best epoch of `first`. The result has one curve for both. */
export function joinFits(first: Fit, second: Fit): Fit {
  const later = second.curve.slice(1).map((each) => ({ ...each, epoch: first.bestEpoch + each.epoch }));
  return {
    weights: second.weights,
    curve: [...first.curve.slice(0, first.bestEpoch + 1), ...later],
    bestEpoch: first.bestEpoch + second.bestEpoch,
  };
}

/** What early stopping maximises. The loss decides when a small validation part is already ranked perfectly. */
function stoppingCriterion({ loss, MiAP, mAP }: ValidationMeasures): number {
  return (MiAP + mAP) / 2 - 0.02 * Math.log(loss + 1e-6);
}
