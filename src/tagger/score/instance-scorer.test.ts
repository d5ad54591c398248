import { afterAll, expect, test } from "vitest";
import { largestDifference, matrixOf, unitRows } from "../../../test/support/numbers.js";
import { cosine, dot, mean } from "../../base/math/vectors.js";
import { backgroundOf, directionsOf } from "./background.js";
import { InstanceScorer } from "./instance-scorer.js";

const DIM = 16;
const [everyday, instances, words] = [200, 5, 3].map((count) => unitRows(count, count, DIM));
const background = await backgroundOf(matrixOf(everyday), DIM);
const scorer = await InstanceScorer.open(background);
const score = (vectors, bag = instances) => scorer.score(matrixOf(bag), directionsOf(matrixOf(vectors), background));
afterAll(() => scorer.release());

/** The word's cosine standardised among everyday words', had it their usual distance from their mean. */
function standardised(word, instance) {
  const cosines = everyday.map((other) => dot(instance, other));
  const centre = mean(cosines);
  const deviation = Math.sqrt(mean(cosines.map((value) => (value - centre) ** 2)));
  const distance = Math.hypot(...word.map((value, i) => value - background.mean[i]));
  return ((dot(instance, word) - centre) / deviation) * (background.radius / distance);
}

test("a lone instance scores each word by its standardised cosine", async () => {
  for (const instance of instances) {
    const expected = words.map((word) => standardised(word, instance));
    expect(largestDifference(await score(words, [instance]), expected)).toBeLessThan(1e-4);
  }
});

test("in a bag, scores are [words, instances], and each instance keeps those proportions", async () => {
  const scores = await score(words);
  for (const [column, instance] of instances.entries()) {
    const actual = words.map((_, row) => scores[row * instances.length + column]);
    expect(
      cosine(
        actual,
        words.map((word) => standardised(word, instance)),
      ),
    ).toBeCloseTo(1, 6);
  }
});

test("a word's scores do not depend on its company, and no words give no scores", async () => {
  expect(largestDifference(await score([words[2]]), (await score(words)).slice(-instances.length))).toBeLessThan(1e-5);
  expect(await score([])).toHaveLength(0);
});
