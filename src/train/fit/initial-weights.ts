import { fitLogistic } from "../../base/math/logistic.js";
import { stack } from "../../base/math/matrix.js";
import { gaussians, type Random, shuffled } from "../../base/math/random.js";
import { dot, mean, meanRow, rowOf, sigmoid } from "../../base/math/vectors.js";
import type { Tensors } from "../../base/onnx/tape.js";
import type { Architecture, HeadNet } from "../../tagger/mil/head-net.js";
import { type TagMatrix, withTags } from "../../tagger/score/head-scorer.js";
import { type Example, inputsOf } from "./examples.js";

const SAMPLED_PHOTOS = 300;
const KERNEL_RANK = 16;
const MIN_GAIN = 0.2;
const ROUNDS = 3;
const PRIOR_COUNT = 2;
/** The feature whose weight is a shift; large, so that the ridge hardly touches it. */
const CONSTANT = 10;

/** Weights with which the head scores as the untrained tagger does, its gains and biases fitted to the photos. */
export async function initialWeights(
  net: HeadNet,
  { ownWeights, residual, hidden, hasKernel }: Architecture & { hidden: number; hasKernel: boolean },
  tagMatrix: TagMatrix,
  examples: readonly Example[],
  random: Random,
): Promise<Tensors> {
  const sample = shuffled(examples, random).slice(0, SAMPLED_PHOTOS);
  const inputs = inputsOf(sample);
  const dim = inputs[0].instances.length / inputs[0].scales.length;
  const { rows: tags, columns } = tagMatrix.matrix;
  const filled = (deviation: number, ...shape: number[]) => {
    const size = shape.reduce((a, b) => a * b);
    return { shape, data: gaussians(random, size, deviation) };
  };
  const wholes = inputs.map(({ instances }) => rowOf(instances, 0, dim));
  const regions = inputs.map(({ instances }) =>
    instances.length > dim ? meanRow(instances.subarray(dim), dim) : instances,
  );
  const centres = [wholes, regions].map((rows) => meanRow(stack(rows).data, dim));
  const weights = withTags(
    {
      centres: { data: stack(centres).data, shape: [2, dim] },
      // Unit vectors whose mean is m lie √(1 − m·m) from it, in the root mean square.
      spreads: {
        data: Float32Array.from(centres, (centre) => Math.max(1 - dot(centre, centre), 0.01) ** -0.5),
        shape: [2],
      },
      "fc1.weight": filled(1, dim, hidden),
      "fc1.bias": filled(0, hidden),
      "fc2.weight": filled(0, hidden, columns),
      gains: { data: Float32Array.of(1, 1, 0), shape: [3] },
      ...(ownWeights && {
        "own.whole": filled(0, dim, tags),
        "own.regions": filled(0, dim, tags),
        "own.bias": filled(0, tags),
      }),
      // B = 0 is a saddle point.
      ...(hasKernel && { kernel: filled(0.03, tags, KERNEL_RANK) }),
    },
    tagMatrix,
  );
  if (!residual) return weights;

  const scoresAt = async (...gains: number[]) => {
    const probing = { ...weights, gains: { data: Float32Array.from(gains), shape: [3] }, offsets: filled(0, tags) };
    const rows: Float32Array[] = [];
    for (const input of inputs) rows.push((await net.run(probing, [input])).logits.data);
    return rows;
  };
  const [whole, pooled] = [await scoresAt(1, 0, 0), await scoresAt(0, 1, 0)];
  const { offsets } = tagMatrix;
  const biases = weights["own.bias"]?.data ?? new Float32Array(tags);
  const counts = new Float32Array(tags);
  for (const example of examples) for (const tag of example.tags) counts[tag]++;
  const centre = mean(offsets);
  for (let round = 0; round < ROUNDS; round++) {
    const pairs = sample.flatMap((example, photo) =>
      Array.from(offsets, (offset, tag) => ({
        features: [whole[photo][tag], pooled[photo][tag], CONSTANT],
        isTrue: example.tags.has(tag),
        offset: offset - centre + biases[tag],
      })),
    );
    const gains = fitLogistic(pairs, 1).map((gain, at) => (at < 2 ? Math.max(gain, MIN_GAIN) : 0));
    const logits = pairs.map(({ offset, features }) => offset + dot(gains, features));
    const [shift] = fitLogistic(
      pairs.map(({ isTrue }, at) => ({ isTrue, features: [CONSTANT], offset: logits[at] })),
      1,
    );
    weights.gains.data.set([gains[0], gains[1], CONSTANT * shift - centre]);
    if (!ownWeights) break;
    // Much of what there is to learn is which tags are common: each is shifted towards its true count.
    const expected = new Float32Array(tags);
    for (const [at, logit] of logits.entries())
      expected[at % tags] += (sigmoid(logit + CONSTANT * shift) * examples.length) / sample.length;
    for (let tag = 0; tag < tags; tag++)
      biases[tag] += Math.log((counts[tag] + PRIOR_COUNT) / (expected[tag] + PRIOR_COUNT));
  }
  return weights;
}
