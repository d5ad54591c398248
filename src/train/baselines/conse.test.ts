import { expect, test } from "vitest";
import { largestDifference, unitRows } from "../../../test/support/numbers.js";
import { plantedProblem, scoreRows, slopesOf } from "../../../test/support/planted.js";
import { rowsOf, stack } from "../../base/math/matrix.js";
import { gaussians, seededRandom } from "../../base/math/random.js";
import { normalise, range, rankDescending } from "../../base/math/vectors.js";
import { combineVectors, conse, softmaxLoss } from "./conse.js";

test("the classifier's gradient matches finite differences", async () => {
  const truth = [[0], [1, 2], [], [0, 1, 2]].map((tags) => new Set(tags));
  const loss = softmaxLoss(stack(unitRows(1, 4, 5)), truth, 3, 0.2);
  const weights = gaussians(seededRandom(2), 15);
  const slopes = await slopesOf(async (point) => (await loss(point)).value, weights);
  expect(largestDifference((await loss(weights)).gradient, slopes)).toBeLessThan(1e-3);
  expect((await loss(new Float32Array(15))).value).toBeCloseTo(3 * Math.log(3), 5);
});

test("the ten likeliest tags are combined in proportion to their probabilities", () => {
  const odds = range(12).map((tag) => tag + 1);
  const identity = stack(odds.map((i) => odds.map((j) => Number(i === j))));
  const expected = normalise(Float32Array.from(odds, (value) => (value > 2 ? value : 0)));
  expect(largestDifference(combineVectors(stack([odds.map(Math.log)]), identity).data, expected)).toBeLessThan(1e-6);
});

test("an unseen tag between two seen ones is found in photos of both", async () => {
  const problem = plantedProblem();
  const seen = rowsOf(problem.vectors);
  const pairs = range(6).map((i) => [2 * i, 2 * i + 1]);
  const unseen = pairs.map(([a, b]) => normalise(seen[a].map((value, i) => value + seen[b][i])));
  const scoring = await conse.fit({ ...problem, vectors: stack([...seen, ...unseen]) });
  const rows = await scoreRows(scoring, pairs.map(problem.photoOf));
  expect(rows.map((row) => rankDescending(row.subarray(problem.seen))[0])).toEqual(range(6));
});
