import { describe, expect, onTestFinished, test } from "vitest";
import { expectGradients, randomTensors } from "../../../test/support/gradients.js";
import { largestDifference } from "../../../test/support/numbers.js";
import { dot, mean, range, rowOf } from "../../base/math/vectors.js";
import { HeadNet } from "./head-net.js";
import { POOLINGS, pool } from "./pooling.js";

const [PHOTOS, DIM, HIDDEN, TAGS] = [2, 6, 4, 3];

function problemOf({ residual, ownWeights, bagSize }) {
  const columns = residual ? DIM : 5;
  const own = ownWeights && { "own.whole": [DIM, TAGS], "own.regions": [DIM, TAGS], "own.bias": [TAGS] };
  const shared = { "fc1.weight": [DIM, HIDDEN], "fc1.bias": [HIDDEN], "fc2.weight": [HIDDEN, columns], gains: [3] };
  const learned = randomTensors({ ...shared, ...own }, 11);
  const fixed = randomTensors({ matrix: [TAGS, columns], offsets: [TAGS], centres: [2, DIM], spreads: [2] }, 2);
  const { instances, kept, slopes } = randomTensors(
    { instances: [PHOTOS, bagSize, DIM], kept: [PHOTOS, DIM], slopes: [PHOTOS, TAGS] },
    3,
  );
  for (const { data } of [...Object.values(learned), instances]) data.set(data.map((value) => value / 2));
  const photos = range(PHOTOS).map((photo) => {
    const { scales, bonuses } = randomTensors({ scales: [bagSize], bonuses: [bagSize - 1] }, 4 + photo);
    return { instances: rowOf(instances.data, photo, bagSize * DIM), scales: scales.data, bonuses: bonuses.data };
  });
  return { learned, weights: { ...learned, ...fixed }, instances, photos, kept: kept.data, slopes: slopes.data };
}

function plainHead({ residual, ownWeights, pooling, bagSize }, weights, { instances, scales, bonuses }, kept) {
  const w = (name) => weights[name].data;
  const times = (x, name) => {
    const columns = weights[name].shape[1];
    return range(columns).map((j) => x.reduce((sum, value, i) => sum + value * w(name)[i * columns + j], 0));
  };
  const rows = range(bagSize).map((at) => {
    const [x, kind] = [Array.from(rowOf(instances, at, DIM)), Math.min(at, 1)];
    const c = x.map((value, i) => (value - w("centres")[kind * DIM + i]) * w("spreads")[kind] * (kept?.[i] ?? 1));
    const hidden = times(c, "fc1.weight").map((value, i) => Math.max(value + w("fc1.bias")[i], 0));
    const y = times(hidden, "fc2.weight").map((value, i) => value + (residual ? scales[at] * x[i] : 0));
    const own = ownWeights ? times(c, "own.regions") : [0, 0, 0];
    return { c, scores: range(TAGS).map((tag) => dot(y, rowOf(w("matrix"), tag, y.length)) + own[tag]) };
  });
  const logits = range(TAGS).map((tag) => {
    const [whole, ...regions] = rows.map(({ scores }) => scores[tag]);
    const pooled = bagSize > 1 ? poolOne(pooling, regions, bonuses) : 0;
    const own = ownWeights ? w("own.bias")[tag] + times(rows[0].c, "own.whole")[tag] : 0;
    return dot(w("gains"), [whole, pooled, 1]) + w("offsets")[tag] + own;
  });
  return { logits, scores: rows.flatMap(({ scores }) => scores) };
}

const poolOne = (kind, scores, bonuses) =>
  pool(kind, Float32Array.from(scores), Float32Array.from(bonuses), new Float32Array(scores.length))[0];

test("max pooling counts the bonuses, mean pooling does not, and soft pooling lies between", () => {
  const scores = [1, 3, 2];
  expect(["max", "mean"].map((kind) => poolOne(kind, scores, [0, -2, 0.5]))).toEqual([2.5, expect.closeTo(2, 5)]);
  expect(poolOne("soft", scores, [0, 0, 0])).toSatisfy((soft) => soft > mean(scores) && soft < 3);
  expect(poolOne("soft", [900, 900], [1, 1])).toBeCloseTo(901, 3);
});

describe.each([
  ...POOLINGS.map((pooling) => [pooling, true, true, 4]),
  ["soft", false, true, 4],
  ["max", true, false, 4],
  ["mean", false, false, 4],
  ["soft", true, true, 1],
  ["max", false, false, 1],
])("%s pooling, residual %s, own weights %s, a bag of %i", (pooling, residual, ownWeights, bagSize) => {
  const architecture = { pooling, residual, ownWeights, bagSize };
  const { learned, weights, instances, photos, kept, slopes } = problemOf(architecture);
  async function open(learns) {
    const net = await HeadNet.open(architecture, DIM, learns);
    onTestFinished(() => net.release());
    return net;
  }

  test("the forward pass is the plain loop's, with and without dropout", async () => {
    const net = await open("nothing");
    for (const mask of [undefined, kept]) {
      const { logits, scores } = await net.run(weights, photos, mask);
      const plain = photos.map((photo, at) => plainHead(architecture, weights, photo, mask && rowOf(mask, at, DIM)));
      expect(
        largestDifference(
          logits.data,
          plain.flatMap((each) => each.logits),
        ),
      ).toBeLessThan(1e-4);
      expect(
        largestDifference(
          scores,
          plain.flatMap((each) => each.scores),
        ),
      ).toBeLessThan(1e-4);
    }
  });

  test.each(["head", "backbone"])("the gradients for a %s are those of finite differences", async (learns) => {
    const net = await open(learns);
    const run = () => net.run(weights, photos, kept);
    const variables = learns === "head" ? learned : { ...learned, instances };
    const loss = async () => dot((await run()).logits.data, slopes);
    await expectGradients(variables, await (await run()).backward(slopes), loss, 2e-3);
  });
});
