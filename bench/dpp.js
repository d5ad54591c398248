// A training step of the conditional DPP at 260 tags and rank 51: the paper's eigendecomposition of L for each photo,
// against the low-rank dual. The inputs are synthetic, since neither one's time depends on them.
import { EigenvalueDecomposition } from "ml-matrix";
import { rowsOf, stack } from "../dist/base/math/matrix.js";
import { gaussians, seededRandom } from "../dist/base/math/random.js";
import { dot, largestMagnitude, range } from "../dist/base/math/vectors.js";
import { multiply } from "../dist/base/onnx/multiply.js";
import { objective, paperKernel } from "../dist/tagger/dpp/conditional.js";
import { race } from "./race.js";

const [TAGS, FEATURES, PHOTOS, STEPS] = [260, 128, 4, 8];

/** Wu et al. (2017): K_ii = Σ v_i² λ / (λ + 1), over the eigenpairs of L. */
async function paperGradient(similarity, weights, { features, labels }) {
  const errors = rowsOf(await multiply(features, weights, "b")).map((logits, photo) => {
    const q = Array.from(logits, (logit) => Math.exp(logit / 2));
    const ensemble = similarity.map((row, a) => row.map((value, b) => q[a] * value * q[b]));
    const system = new EigenvalueDecomposition(ensemble, { assumeSymmetric: true });
    const shares = system.realEigenvalues.map((value) => value / (value + 1));
    return system.eigenvectorMatrix.to2DArray().map((row, tag) => {
      const marginal = row.reduce((sum, value, at) => sum + value ** 2 * shares[at], 0);
      return (marginal - Number(labels[photo].has(tag))) / labels.length;
    });
  });
  return multiply(stack(errors), features, "a");
}

export default async function () {
  const random = seededRandom(1);
  const noise = (rows, columns, deviation) => ({ rows, columns, data: gaussians(random, rows * columns, deviation) });
  const kernel = paperKernel(noise(TAGS, 50, 1));
  const factors = rowsOf({ rows: TAGS, columns: kernel.rank, data: kernel.factors });
  const similarity = factors.map((a) => factors.map((b) => dot(a, b)));
  const weights = noise(TAGS, FEATURES, FEATURES ** -0.5);
  const batches = range(STEPS).map(() => ({
    features: noise(PHOTOS, FEATURES, 1),
    labels: range(PHOTOS).map(() => new Set(range(4).map(() => Math.floor(random() * TAGS)))),
  }));
  const [paper, dual] = [[], []];
  console.log(`${TAGS} tags, rank ${kernel.rank}, ${PHOTOS} photos a step`);
  await race(batches, {
    eigendecomposition: async (batch) => paper.push(await paperGradient(similarity, weights, batch)),
    dual: async (batch) => dual.push((await objective(kernel, weights, batch)).gradient),
  });
  const gap = Math.max(
    ...paper.map(({ data }, at) => largestMagnitude(data.map((value, i) => value - dual[at].data[i]))),
  );
  const size = largestMagnitude(paper[0].data);
  console.log(`gradients of up to ${size.toFixed(2)} differ by at most ${gap.toExponential(1)}`);
  if (!(gap < 1e-5 * size)) throw new Error("the two gradients differ");
}
