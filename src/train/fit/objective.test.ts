import { expect, test } from "vitest";
import { expectGradients, randomTensors } from "../../../test/support/gradients.js";
import { stack } from "../../base/math/matrix.js";
import { LOSSES, lossOf } from "./objective.js";

const softplus = (x) => Math.log1p(Math.exp(x));
const offsets = { data: new Float32Array(3), shape: [3] };

test.each(LOSSES)("the %s loss has the gradients of finite differences", async (kind) => {
  const variables = randomTensors({ logits: [4, 3], ...(kind === "joint" && { kernel: [3, 2] }) });
  const truth = [[0], [1, 2], [], [0, 1, 2]].map((tags) => new Set(tags));
  const logits = { rows: 4, columns: 3, data: variables.logits.data };
  const run = () => lossOf(kind, { offsets, kernel: variables.kernel }, logits, truth);
  const { gradient, kernel } = run();
  const gradients = { logits: { data: gradient, shape: [4, 3] }, ...(kernel && { kernel }) };
  await expectGradients(variables, gradients, () => run().loss);
});

test.each([
  ["ranking", [1, 2, -1], (softplus(1) + softplus(-2)) / 2],
  ["ranking", [-900, 900, -900], (1800 + softplus(0)) / 2],
  ["independent", [1, 2, -1], softplus(-1) + softplus(2) + softplus(-1)],
  // L = I + B Bᵀ with B = (1, 1, 0): det(L + I) = 16, and L₀₀ = 2.
  ["joint", [0, 0, 0], Math.log(16 / 2)],
])("the %s loss of %j, when the first tag alone is true", (kind, row, expected) => {
  const kernel = kind === "joint" ? { data: Float32Array.of(1, 1, 0), shape: [3, 1] } : undefined;
  expect(lossOf(kind, { offsets, kernel }, stack([row, row]), [new Set([0]), new Set([0])]).loss).toBeCloseTo(
    expected,
    5,
  );
});
