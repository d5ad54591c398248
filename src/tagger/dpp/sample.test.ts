import fc from "fast-check";
import { expect, test } from "vitest";
import { unitRows } from "../../../test/support/numbers.js";
import { subsetsOf, volumeOf } from "../../../test/support/subsets.js";
import { seededRandom } from "../../base/math/random.js";
import { dot, range, rankDescending } from "../../base/math/vectors.js";
import { sampleDiverse, sampleKDpp, spectrumOf } from "./sample.js";

const DRAWS = 10_000;
/** Standard deviations. */
const TOLERANCE = 4.5;
const QUALITY = [3, 2.5, 2, 1.5, 1, 0.8, 0.6, 0.4];
const identity = (a, b) => Number(a === b);

function similarityOf(seed, count, rank) {
  const rows = unitRows(seed, count, rank);
  return (a, b) => dot(rows[a], rows[b]);
}

/** How far the count of the worst set of three lies from its enumerated expectation, in standard deviations. */
function worstDeviation(quality, similarity, draw) {
  const sets = subsetsOf(quality.length).filter((set) => set.length === 3);
  const volumes = sets.map((set) => Math.max(0, volumeOf(set, quality, similarity)));
  const total = volumes.reduce((sum, volume) => sum + volume);
  const counts = new Map(sets.map((set) => [set.join(), 0]));
  const [spectrum, random] = [spectrumOf(quality, similarity), seededRandom(7)];
  for (const _ of range(DRAWS)) {
    const key = draw(spectrum, 3, random).sort().join();
    counts.set(key, counts.get(key) + 1);
  }
  const expected = volumes.map((volume) => (DRAWS * volume) / total);
  return Math.max(
    ...[...counts.values()].map((count, at) => Math.abs(count - expected[at]) / Math.sqrt(expected[at] + 1)),
  );
}

test.each([
  ["a regular S", QUALITY, 8],
  ["an S of rank 3", QUALITY, 3],
  ["zero qualities", [3, 0, 2, 1, 0, 1, 2, 1], 5],
  ["qualities from 1e-60 to 1e60", [1e-30, 1e60, 2e-30, 3e-30, 1e-60, 1e-30, 0, 2e-30], 5],
])("single unmasked draws match enumerated probabilities, with %s", (_, quality, rank) => {
  expect(worstDeviation(quality, similarityOf(1, 8, rank), sampleKDpp)).toBeLessThan(TOLERANCE);
});

test("the paper's printed sampler, which takes an eigenvalue's index for a tag's, fails that check", () => {
  const printed = (spectrum, size, random) => {
    const values = spectrum.map(({ value }) => value).sort((a, b) => b - a);
    const e = (k, n) => (k === 0 ? 1 : n === 0 ? 0 : e(k, n - 1) + values[n - 1] * e(k - 1, n - 1));
    const drawn = [];
    for (let n = values.length; drawn.length < size; n--) {
      const k = size - drawn.length;
      if (random() < (values[n - 1] * e(k - 1, n - 1)) / e(k, n)) drawn.push(n - 1);
    }
    return drawn;
  };
  expect(worstDeviation(QUALITY, similarityOf(1, 8, 8), printed)).toBeGreaterThan(5 * TOLERANCE);
});

function listsOf(changes) {
  const problem = { quality: QUALITY, similarity: identity, excludes: () => false, weights: Array(8).fill(1) };
  return range(40).map((seed) => sampleDiverse({ ...problem, ...changes, random: seededRandom(seed) }));
}

test("ties go to the first draw, so that seeds differ", () => {
  const spectrum = spectrumOf(QUALITY.slice(0, 6), identity);
  const lists = listsOf({ limit: 3 });
  expect(lists).toEqual(range(40).map((seed) => sampleKDpp(spectrum, 3, seededRandom(seed)).sort()));
  expect(new Set(lists.map(String)).size).toBeGreaterThan(8);
});

test("the weightiest draw wins, among the limit + 3 best items", () => {
  const lists = listsOf({ limit: 1, weights: [1, 1, 2, 1, 9, 9, 9, 9] }).flat();
  expect(Math.max(...lists)).toBeLessThan(4);
  // One draw gives item 2 with probability 2/9, and one of ten with 0.92.
  expect(lists.filter((item) => item === 2).length).toBeGreaterThan(32);
});

test("a list is as long as the rank, the qualities and the masks allow", () => {
  const lengths = (changes) => [...new Set(listsOf(changes).map((list) => list.length))];
  expect(lengths({ limit: 20 })).toEqual([8]);
  expect(lengths({ limit: 0 })).toEqual([0]);
  expect(lengths({ limit: 5, similarity: similarityOf(2, 8, 2) })).toEqual([2]);
  expect(lengths({ limit: 5, quality: [0, 0, 0] })).toEqual([0]);
  expect(lengths({ limit: 5, quality: [Number.POSITIVE_INFINITY, 0, Number.MIN_VALUE, 1] })).toEqual([3]);
  expect(lengths({ limit: 3, excludes: () => true })).toEqual([1]);
});

test("any problem gives distinct, compatible items in order of quality", () => {
  const logits = fc.array(fc.integer({ min: -800, max: 800 }), { maxLength: 12 });
  const [limits, ranks] = [fc.integer({ min: 1, max: 14 }), fc.integer({ min: 1, max: 12 })];
  const property = fc.property(logits, limits, ranks, fc.nat(), (given, limit, rank, seed) => {
    const quality = given.map(Math.exp);
    const list = sampleDiverse({
      quality,
      similarity: similarityOf(seed, 12, rank),
      excludes: (a, b) => a % 5 === b % 5,
      weights: range(12),
      limit,
      random: seededRandom(seed),
    });
    expect(list).toEqual(rankDescending(quality).filter((item) => list.includes(item) && quality[item] > 0));
    expect(new Set(list.map((item) => item % 5)).size).toBe(list.length);
    expect(list.length).toBeLessThanOrEqual(Math.min(limit, rank));
    expect(list.length > 0).toBe(quality.some(Boolean));
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
