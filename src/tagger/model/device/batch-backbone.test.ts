import { describe, expect, test } from "vitest";
import { largestDifference, masksFor, noisePixels } from "../../../../test/support/numbers.js";
import { plainVision } from "../../../../test/support/plain-siglip.js";
import { writeTinyModel } from "../../../../test/support/tiny-model.js";
import { scratch } from "../../../../test/support/workspace.js";
import { cosine, range } from "../../../base/math/vectors.js";
import { floatProduct } from "../../../base/onnx/products.js";
import { openSession } from "../../../base/onnx/session.js";
import { folderModel } from "../folder-model.js";
import { poolingGraph } from "../vision-graphs.js";
import { BatchBackbone } from "./batch-backbone.js";
import { deviceGraph } from "./graph.js";
import { ACCELERATORS, PROVIDERS } from "./providers.js";

const cacheDir = scratch();
const weights = await writeTinyModel(scratch(), { grid: 3, patch: 2 });
const { vision } = await folderModel(weights.folder, { cacheDir });
const patches = weights.grid ** 2;

describe.each(ACCELERATORS)("the graph for %s, on the CPU", (name) => {
  const { batch } = PROVIDERS[name];

  test.each([...new Set([1, batch])])("gives each of %i photos the plain forward pass", async (count) => {
    const photos = range(count).map((seed) => noisePixels(seed, weights.grid * weights.patch));
    const backbone = await BatchBackbone.open(vision, cacheDir, PROVIDERS[name]);
    const pooling = await openSession(poolingGraph(vision, floatProduct));
    const results = await backbone.run(photos);
    expect(results).toHaveLength(count);
    for (const [place, { logits, values, affinity }] of results.entries()) {
      const truth = plainVision(weights, photos[place]);
      const cosines = truth.values.flatMap((a) => truth.values.map((b) => cosine(a, b)));
      const masks = { data: masksFor([[0, 1, 5, 8]], patches), shape: [1, patches] };
      const { embeddings } = await pooling.run({ logits, values, masks });
      expect(largestDifference(values.data, truth.values.flat())).toBeLessThan(1e-4);
      expect(largestDifference(affinity.data, cosines)).toBeLessThan(1e-5);
      expect(largestDifference(embeddings.data, truth.pool([0, 1, 5, 8]))).toBeLessThan(1e-5);
      expect(affinity.shape).toEqual([patches, patches]);
    }
    await Promise.all([backbone.release(), pooling.release()]);
  });
});

test.each(["coreml", "directml"])("the graph for %s keeps to operators that both have, and to known sizes", (name) => {
  // From ONNX Runtime's coreml_supported_mlprogram_ops.md.
  const supported =
    "Add Div Gemm Identity LayerNormalization MatMul Mul ReduceSum Reshape Sigmoid Softmax Sqrt Transpose";
  const { nodes, constants } = deviceGraph(vision, PROVIDERS[name]);
  expect([...new Set(nodes.map(({ type }) => type))].sort().join(" ")).toBe(supported);
  const secondInputs = (kind) =>
    nodes.filter(({ type }) => type === kind).map(({ inputs }) => constants.get(inputs[1]));
  expect(secondInputs("Gemm")).not.toContain(undefined);
  expect(secondInputs("Reshape").flatMap(({ data }) => [...data])).not.toContain(-1n);
});
