import fc from "fast-check";
import { expect, test } from "vitest";
import {
  averagePrecision,
  meanAveragePrecision,
  meanClassAccuracy,
  meanImageAveragePrecision,
  perTagMeasures,
  pooledPrecisionRecall,
  tagsAbove,
  topTags,
} from "./ranking.js";

const scores = [
  [0.9, 0.8, 0.1],
  [0.5, 0.2, 0.6],
  [0.7, 0.3, 0.4],
];
const truth = [new Set([0]), new Set([0, 1]), new Set()];

test("average precision is the mean, over true items, of the precision among those that score as high", () => {
  const property = fc.property(fc.array(fc.record({ score: fc.nat(4), isTrue: fc.boolean() })), (items) => {
    const precisions = items
      .filter((item) => item.isTrue)
      .map(({ score }) => items.filter((item) => item.score >= score))
      .map((above) => above.filter((item) => item.isTrue).length / above.length);
    const values = items.map((item) => item.score);
    const expected = precisions.length
      ? expect.closeTo(precisions.reduce((a, b) => a + b) / precisions.length, 9)
      : NaN;
    expect(averagePrecision(values, (item) => items[item].isTrue)).toEqual(expected);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test("mAP leaves out a tag with no photo, and MiAP a photo with no tag", () => {
  expect(meanAveragePrecision(scores, truth)).toBeCloseTo(((1 + 2 / 3) / 2 + 1 / 3) / 2, 12);
  expect(meanImageAveragePrecision(scores, truth)).toBeCloseTo((1 + (1 / 2 + 2 / 3) / 2) / 2, 12);
});

test("precision and recall are pooled over photos", () => {
  const measures = (predicted) => Object.values(pooledPrecisionRecall(predicted, truth));
  expect(measures(topTags(scores, 2))).toEqual([2 / 6, 2 / 3, 4 / 9].map((value) => expect.closeTo(value, 12)));
  expect(measures([[], [], []])).toEqual([0, 0, 0]);
});

test("tags are chosen by rank, or from a threshold up", () => {
  expect(topTags(scores, 1)).toEqual([[0], [2], [0]]);
  expect(tagsAbove(scores, 0.6)).toEqual([[0, 1], [2], [0]]);
});

test("a true tag that is not ranked counts for nothing", () => {
  const wider = truth.map((tags) => new Set([...tags, 7]));
  expect(meanAveragePrecision(scores, wider)).toBe(meanAveragePrecision(scores, truth));
  expect(meanImageAveragePrecision(scores, wider)).toBe(meanImageAveragePrecision(scores, truth));
});

test("per-tag measures leave out a tag with no photo, and give 0 to one that is never predicted", () => {
  // Tag 0 is said three times and is right twice; tag 1 is never said; no photo has tag 2.
  expect(perTagMeasures([[0, 2], [0], [0]], truth, 3)).toEqual({
    precision: expect.closeTo(1 / 3, 12),
    recall: 1 / 2,
    f1: expect.closeTo(2 / 5, 12),
    tagsWithHit: 1,
  });
  expect(perTagMeasures([], [], 3)).toEqual({ precision: 0, recall: 0, f1: 0, tagsWithHit: 0 });
});

test("class accuracy weighs classes equally, however many photos they have", () => {
  expect(meanClassAccuracy([[0, 1], [0, 1], [0]], [new Set([0]), new Set([1]), new Set([0])], 2)).toBe(1 / 2);
});
