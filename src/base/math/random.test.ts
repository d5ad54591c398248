import { expect, test } from "vitest";
import { gaussians, seededRandom, shuffled } from "./random.js";

/** Pearson's statistic for draws that should fall equally into `kinds` kinds. */
function chiSquare(draws, kinds) {
  const counts = new Map();
  for (const draw of draws) counts.set(draw, (counts.get(draw) ?? 0) + 1);
  expect(counts.size).toBe(kinds);
  const expected = draws.length / kinds;
  return [...counts.values()].reduce((sum, count) => sum + (count - expected) ** 2 / expected, 0);
}

test("a seed fixes the sequence, and neighbouring seeds share nothing", () => {
  const draws = (seed) => Array.from({ length: 100 }, seededRandom(seed));
  expect(draws(7)).toEqual(draws(7));
  expect(new Set([0, 1, 2].flatMap(draws)).size).toBe(300);
});

// The bounds are the 99.9th percentiles for 15 and 23 degrees of freedom.
test("pairs of numbers are uniform on the unit square", () => {
  const random = seededRandom(1);
  const cells = Array.from({ length: 16_000 }, () => `${Math.floor(4 * random())} ${Math.floor(4 * random())}`);
  expect(chiSquare(cells, 16)).toBeLessThan(37.7);
});

test("every order of a shuffle is as likely", () => {
  const [random, items] = [seededRandom(2), Object.freeze([1, 2, 3, 4])];
  const orders = Array.from({ length: 24_000 }, () => shuffled(items, random).join());
  expect(chiSquare(orders, 24)).toBeLessThan(49.7);
});

test("gaussians follow the normal distribution", () => {
  const values = gaussians(seededRandom(3), 200_000, 2);
  const shares = [-4, -2, 0, 2].map((bound) => values.filter((value) => value < bound).length / values.length);
  expect(shares).toEqual([0.0228, 0.1587, 0.5, 0.8413].map((share) => expect.closeTo(share, 2)));
});
