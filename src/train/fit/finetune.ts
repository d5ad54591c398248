import { mkdir, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { bytesOf } from "../../base/files.js";
import { rowsOf, stack } from "../../base/math/matrix.js";
import { seededRandom, shuffled } from "../../base/math/random.js";
import { mean, rowOf } from "../../base/math/vectors.js";
import { openSession } from "../../base/onnx/session.js";
import type { Tensors } from "../../base/onnx/tape.js";
import { decodePhoto } from "../../tagger/decode/decode.js";
import { parseBag } from "../../tagger/encode/bag.js";
import { masksOf } from "../../tagger/encode/regions.js";
import { shrinkBag } from "../../tagger/encode/shrink-bag.js";
import { HeadNet } from "../../tagger/mil/head-net.js";
import { pixelTensor } from "../../tagger/model/backbone.js";
import { depthOf, type Tower } from "../../tagger/model/tower.js";
import { trainableVision } from "../../tagger/model/trainable-vision.js";
import { MASK_PENALTY, stemGraph, visionShape } from "../../tagger/model/vision-graphs.js";
import { areaBonuses } from "../../tagger/score/confidence.js";
import type { InstanceScorer } from "../../tagger/score/instance-scorer.js";
import type { EncodedPhoto } from "../bags/encode-photos.js";
import { truthOf } from "../metrics/ranking.js";
import { Adam, copyOf } from "./adam.js";
import { type Fit, runWithEarlyStopping } from "./early-stopping.js";
import { batchesOf } from "./examples.js";
import { LEARNING_RATES, type StepListener, type TrainingConfig } from "./fit-head.js";
import { gradientsOf, validationMeasures } from "./objective.js";

/** Rahman and Khan's rate for the backbone. The head is already fitted, so it goes on at a share of its own rates. */
const [BACKBONE_LEARNING_RATE, HEAD_RATE_FACTOR] = [1e-5, 0.03];
/** A photo's activations take about 20 MB a block. */
const BATCH = 4;

interface FinetuningJob {
  vision: Tower;
  blocks: number;
  train: readonly EncodedPhoto[];
  validation: readonly EncodedPhoto[];
  /** The fitted head to go on from. */
  head: Tensors;
  config: TrainingConfig;
  scorer: InstanceScorer;
  cacheDir: string;
}

/**
 * Trains the tower's last blocks together with the head. Each photo keeps the regions of its stored bag, and what the
 * earlier blocks make of it is computed once and kept on disk. It blocks its thread between steps.
 */
export async function finetune(job: FinetuningJob, onStep?: StepListener): Promise<Fit & { backbone: Tensors }> {
  const { vision, blocks, config, scorer } = job;
  await mkdir(job.cacheDir, { recursive: true });
  const folder = await mkdtemp(join(job.cacheDir, "finetuning-"));
  const { grid, width } = visionShape(vision);
  const size = Math.min(config.bagSize, 1 + parseBag(job.train[0].bag).regions, 1 + grid * grid);
  const { tape, trained, frozen } = trainableVision(vision, blocks, size);
  const backbone = await tape.open(config.threads);
  const net = await HeadNet.open(config, width, "backbone", config.threads);
  try {
    const photos = await saveStemOutputs(job, folder, (done, total) => onStep?.(0, done, total));
    const [train, validation] = [photos.slice(0, job.train.length), photos.slice(job.train.length)];
    const head = copyOf(job.head);
    const adam = new Adam({ ...trained, ...head }, (name) =>
      name in trained ? BACKBONE_LEARNING_RATE : HEAD_RATE_FACTOR * LEARNING_RATES[name],
    );

    const forward = async (batch: typeof photos) => {
      const tokens = new Float32Array(
        new Uint8Array(Buffer.concat(await Promise.all(batch.map(({ path }) => readFile(path))))).buffer,
      );
      const masks = batch.map(({ owners }) =>
        size > 1 ? masksOf(owners, size - 1) : new Float32Array(owners.length).fill(1),
      );
      const pass = await backbone.run({
        ...trained,
        ...frozen,
        tokens: { data: tokens, shape: [tokens.length / width, width] },
        outside: {
          data: stack(masks).data.map((member) => MASK_PENALTY * (member - 1)),
          shape: [batch.length, 1, size, grid * grid],
        },
      });
      const inputs = [];
      for (const [at, { bonuses }] of batch.entries()) {
        const instances = rowOf(pass.outputs.instances.data, at, size * width);
        // The scales only standardise, so the gradient treats them as constants.
        inputs.push({ instances, bonuses, scales: await scorer.scales(instances) });
      }
      return { backbonePass: pass, headPass: await net.run(head, inputs) };
    };
    const random = seededRandom(config.seed);
    const runEpoch = async (epoch: number) => {
      const losses: number[] = [];
      for (const batch of batchesOf(shuffled(train, random), BATCH)) {
        const { backbonePass, headPass } = await forward(batch);
        const { loss, gradients } = await gradientsOf(config.loss, head, headPass, truthOf(batch));
        const { instances, ...ofHead } = gradients;
        adam.step({ ...ofHead, ...(await backbonePass.backward({ instances })) });
        losses.push(loss);
        onStep?.(epoch, Math.min(losses.length * BATCH, train.length), train.length);
      }
      return mean(losses);
    };
    const measure = async () => {
      const rows: Float32Array[] = [];
      for (const batch of batchesOf(validation, BATCH)) rows.push(...rowsOf((await forward(batch)).headPass.logits));
      return validationMeasures(config.loss, head, stack(rows), truthOf(validation));
    };
    const snapshot = () => copyOf({ ...trained, ...head });
    const fit = await runWithEarlyStopping({
      epochs: config.epochs,
      patience: 1,
      mayKeepStart: true,
      runEpoch,
      measure,
      snapshot,
    });
    const part = (of: Tensors) => Object.fromEntries(Object.keys(of).map((name) => [name, fit.weights[name]]));
    return { ...fit, weights: part(head), backbone: part(trained) };
  } finally {
    await backbone.release();
    await net.release();
    await rm(folder, { recursive: true, force: true });
  }
}

async function saveStemOutputs(
  { vision, blocks, train, validation, config }: FinetuningJob,
  folder: string,
  onPhoto: (done: number, total: number) => void,
) {
  const stem = await openSession(stemGraph(vision, depthOf(vision) - blocks), config.threads);
  const saved = [];
  try {
    for (const photo of [...train, ...validation]) {
      const { pixels } = await decodePhoto(photo.path, visionShape(vision).size);
      const path: string = join(folder, String(saved.length));
      await writeFile(path, bytesOf((await stem.run({ pixels: pixelTensor(pixels) })).tokens.data));
      const bag = shrinkBag(parseBag(photo.bag), config.bagSize, visionShape(vision).grid);
      saved.push({ path, owners: bag.owners, bonuses: areaBonuses(bag), tags: photo.tags });
      onPhoto(saved.length, train.length + validation.length);
    }
  } finally {
    await stem.release();
  }
  return saved;
}
