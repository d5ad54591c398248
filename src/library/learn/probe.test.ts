import { expect, test } from "vitest";
import { plantedWhole } from "../../../test/support/kennel.js";
import { slopesOf } from "../../../test/support/planted.js";
import { rowsOf, stack } from "../../base/math/matrix.js";
import { seededRandom } from "../../base/math/random.js";
import { dot, largestMagnitude, mean, normalise, range, sigmoid } from "../../base/math/vectors.js";
import { probeLogit } from "../../tagger/score/probes.js";
import { crossValidate } from "./cross-validate.js";
import { calibrated, distinct, featureSpaceOf, fitProbe, logitsIn, ridge } from "./probe.js";

const pause = async () => {};
const wholesOf = (counts, random = seededRandom(1)) =>
  Object.entries(counts).flatMap(([kind, count]) => range(count).map(() => plantedWhole(kind, random)));
const between = (from, to) => range(to).slice(from);

function lessonOf(rows, { examples = [], rejections = [], ...rest }) {
  const standsFor = Float32Array.from(range(rows), (row) => Number(![...examples, ...rejections].includes(row)));
  return {
    effect: "give",
    examples,
    rejections,
    standsFor,
    keyworded: new Uint8Array(rows),
    minConfidence: 0.65,
    ...rest,
  };
}

test("ridge regression ends where its loss is flat, by finite differences", async () => {
  const rows = stack(wholesOf({ rex: 4, other: 9 }));
  const [targets, sampleWeights] = [
    range(13).map((row) => Number(row < 4)),
    range(13).map((row) => (row < 6 ? 1 : 0.2)),
  ];
  const loss = (weights) =>
    rowsOf(rows).reduce((sum, row, at) => sum + sampleWeights[at] * (dot(row, weights) - targets[at]) ** 2, 0) +
    0.5 * dot(weights, weights);
  const weights = [...(await ridge(rows, targets, sampleWeights, 0.5))];
  expect(
    largestMagnitude(
      await slopesOf(
        loss,
        weights.map(() => 0),
      ),
    ),
  ).toBeGreaterThan(1);
  expect(largestMagnitude(await slopesOf(loss, weights))).toBeLessThan(1e-4);
});

test("the calibration ends where the weighted log loss is flat, and its weights apply to plain embeddings", async () => {
  const wholes = wholesOf({ rex: 24, other: 100 });
  const [space, positives] = [featureSpaceOf(stack(wholes)), range(12)];
  const fit = await fitProbe(space, { positives, negatives: [], unlabelled: between(12, 124) }, pause);
  const sampleWeights = Float32Array.from(range(124), (row) => (row < 12 ? 1 : 0.3));
  const { logits, weights } = calibrated(space, fit, positives, sampleWeights);

  const unit = mean(positives.map((row) => fit.scores[row]));
  const slope = ((logits[0] - logits[100]) / (fit.scores[0] - fit.scores[100])) * unit;
  const loss = ([a, b]) =>
    range(124).reduce(
      (sum, row) =>
        sum - sampleWeights[row] * Math.log(sigmoid((row < 12 ? 1 : -1) * ((a * fit.scores[row]) / unit + b))),
      0.005 * a ** 2,
    );
  const shift = logits[0] - (slope * fit.scores[0]) / unit;
  expect(largestMagnitude(await slopesOf(loss, [slope, shift], 1e-4))).toBeLessThan(1e-3);
  expect(largestMagnitude(await slopesOf(loss, [slope, shift + 1], 1e-4))).toBeGreaterThan(0.1);

  const expected = rowsOf(space.points).map((row) => expect.closeTo((slope * dot(row, fit.weights)) / unit + shift, 2));
  expect(wholes.map((whole) => probeLogit(weights, whole))).toEqual(expected);
  expect([...(await logitsIn(space, weights))]).toEqual(expected);
});

test("examples that have nothing in common are not learned, since each is scored while held out", async () => {
  const space = featureSpaceOf(stack(wholesOf({ other: 200 })));
  for (const first of [0, 20, 40, 60, 80])
    expect(
      (await crossValidate(space, lessonOf(200, { examples: between(first, first + 8) }), pause)).probe,
    ).toBeUndefined();
});

test("a burst of one shot is one example", async () => {
  const wholes = wholesOf({ rex: 2, other: 40 });
  const burst = range(8).map((at) => normalise(wholes[0].with(at, wholes[0][at] + 0.05)));
  const space = featureSpaceOf(stack([...burst, ...wholes]));
  expect(await distinct(space, range(10))).toEqual([0, 9]);
  expect(await crossValidate(space, lessonOf(50, { examples: range(10) }), pause)).toBeUndefined();
});

test("a missing keyword is weak evidence: ten examples find fifty more, but not if those were rejected", async () => {
  const space = featureSpaceOf(stack(wholesOf({ rex: 60, tom: 60, other: 200 })));
  const given = async (rejections) => {
    const { probe } = await crossValidate(space, lessonOf(320, { examples: range(10), rejections }), pause);
    return range(320).filter((row) => probe && sigmoid(probe.logits[row]) >= 0.65);
  };
  const unsaid = await given([]);
  expect(unsaid.length).toBeGreaterThan(45);
  expect(unsaid.filter((row) => row >= 60)).toEqual([]);
  expect((await given(between(10, 60))).length).toBeLessThan(5);
});

test("rejections take a word from photos like them, and from no others", async () => {
  const space = featureSpaceOf(stack(wholesOf({ tom: 12, rex: 30, other: 100 })));
  const base = Float32Array.from(range(142), (row) => (row < 42 ? 2 : -4));
  const lesson = lessonOf(142, { effect: "withhold", rejections: range(8), base });
  const { probe, measure } = await crossValidate(space, lesson, pause);
  expect(measure()).toMatchObject({ repeated: 8, others: 34 });
  expect(measure(probe.logits)).toMatchObject({ repeated: 0, others: 30 });
});
