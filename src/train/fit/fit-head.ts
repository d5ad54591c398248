import { type Matrix, rowsOf, stack } from "../../base/math/matrix.js";
import { seededRandom, shuffled } from "../../base/math/random.js";
import { mean } from "../../base/math/vectors.js";
import type { Tensors } from "../../base/onnx/tape.js";
import { type Architecture, HeadNet } from "../../tagger/mil/head-net.js";
import type { TagMatrix } from "../../tagger/score/head-scorer.js";
import { truthOf } from "../metrics/ranking.js";
import { Adam, copyOf, updateMovingAverage } from "./adam.js";
import { type Fit, runWithEarlyStopping } from "./early-stopping.js";
import { batchesOf, type Example, inputsOf } from "./examples.js";
import { initialWeights } from "./initial-weights.js";
import { gradientsOf, type Loss, validationMeasures } from "./objective.js";

export interface TrainingConfig extends Architecture {
  loss: Loss;
  hidden: number;
  /** Whether a memory of the photos may be added, where it measures better. */
  memory: boolean;
  /** The most passes over the photos. */
  epochs: number;
  seed: number;
  threads: number;
}

export const DEFAULT_TRAINING: TrainingConfig = {
  residual: true,
  ownWeights: true,
  pooling: "soft",
  bagSize: 64,
  loss: "joint",
  hidden: 256,
  memory: true,
  epochs: 30,
  seed: 0,
  threads: 1,
};

/** Told after each step how many photos of an epoch are done. */
export type StepListener = (epoch: number, done: number, total: number) => void;

/** Adam's rate for each weight. They differ because the weights' scales do. */
export const LEARNING_RATES: Record<string, number> = {
  "fc1.weight": 0.02,
  "fc1.bias": 0.002,
  "fc2.weight": 0.0005,
  "own.whole": 0.007,
  "own.regions": 0.007,
  "own.bias": 0.005,
  gains: 0.003,
  kernel: 0.003,
};
const DROPOUT = 0.2;
/** The weights are averaged over about this many epochs. */
const AVERAGED_EPOCHS = 2;
const MAX_BATCH = 32;
/** A small set gets small batches, so that an epoch has about this many steps. */
const MIN_STEPS = 12;
/** Epochs without a gain on the validation part before stopping. A small set's figures are noisy, and its epochs cheap. */
const patienceFor = (photos: number) => (photos > 2000 ? 2 : 3);

/** With no validation part, it runs every epoch and returns the last. It blocks its thread between steps. */
export async function fitHead(
  train: readonly Example[],
  validation: readonly Example[],
  tagMatrix: TagMatrix,
  config: TrainingConfig,
  onStep?: StepListener,
): Promise<Fit> {
  const { instances, scales } = train[0].input();
  const dim = instances.length / scales.length;
  const random = seededRandom(config.seed);
  const net = await HeadNet.open(config, dim, "head", config.threads);
  try {
    const architecture = { ...config, hasKernel: config.loss === "joint" };
    const weights = await initialWeights(net, architecture, tagMatrix, train, random);
    const adam = new Adam(weights, (name) => LEARNING_RATES[name]);
    // What is measured and kept is a running average of the weights, which does the work of a falling rate.
    const averages = copyOf(weights);
    const batchSize = Math.min(MAX_BATCH, Math.ceil(train.length / MIN_STEPS));
    let steps = 0;
    const runEpoch = async (epoch: number) => {
      const losses: number[] = [];
      for (const batch of batchesOf(shuffled(train, random), batchSize)) {
        const dropout = new Float32Array(batch.length * dim).map(() => Number(random() >= DROPOUT) / (1 - DROPOUT));
        const pass = await net.run(weights, inputsOf(batch), dropout);
        const { loss, gradients } = await gradientsOf(config.loss, weights, pass, truthOf(batch));
        adam.step(gradients);
        // The first steps weigh more, so that the average soon forgets the initial weights.
        const share = Math.max(batchSize / (AVERAGED_EPOCHS * train.length), 2 / (1 + ++steps));
        updateMovingAverage(averages, weights, Object.keys(gradients), share);
        losses.push(loss);
        onStep?.(epoch, Math.min(losses.length * batchSize, train.length), train.length);
      }
      return mean(losses);
    };
    const truth = truthOf(validation);
    const measure = async () =>
      validationMeasures(config.loss, averages, await logitsOf(net, averages, validation), truth);
    return await runWithEarlyStopping({
      epochs: config.epochs,
      patience: patienceFor(train.length),
      runEpoch,
      measure: validation.length > 0 ? measure : undefined,
      snapshot: () => copyOf(averages),
    });
  } finally {
    await net.release();
  }
}

/** [photos, tags]: the head's own output, log q². */
export async function logitsOf(net: HeadNet, weights: Tensors, examples: readonly Example[]): Promise<Matrix> {
  const rows: Float32Array[] = [];
  for (const batch of batchesOf(examples, MAX_BATCH)) {
    const { logits } = await net.run(weights, inputsOf(batch));
    rows.push(...rowsOf(logits));
  }
  return stack(rows);
}
