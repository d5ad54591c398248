import { expect, test } from "vitest";
import { largestDifference } from "../../../test/support/numbers.js";
import { plantedProblem, scoreRows, slopesOf } from "../../../test/support/planted.js";
import { stack } from "../../base/math/matrix.js";
import { gaussians, seededRandom } from "../../base/math/random.js";
import { dot, range } from "../../base/math/vectors.js";
import { Hierarchy } from "../../tagger/vocabulary/hierarchy.js";
import { gradientAt, mlMg, propagate } from "./ml-mg.js";

const path = [0, 1].map((from) => ({ from, to: from + 1, weight: Math.SQRT1_2 }));
// Tag 2 has two parents, and the first photo's labels pull against that.
const graph = {
  labels: stack([
    [1, -1, 1],
    [0, 0, 0],
    [-1, 1, -1],
  ]),
  photoEdges: path,
  tagEdges: path,
  hierarchy: new Hierarchy([[], [], [0, 1]]),
};

function objective(z, { beta, gamma }) {
  const laplacianForm = ([a, b, c]) => (a - b * Math.SQRT1_2) ** 2 + (c - b * Math.SQRT1_2) ** 2;
  let value = -dot(graph.labels.data, z);
  for (let i = 0; i < 3; i++) {
    value += beta * laplacianForm([z[i], z[3 + i], z[6 + i]]) + gamma * laplacianForm(z.slice(3 * i, 3 * i + 3));
  }
  return value;
}

const isFeasible = (z) =>
  z.every((value) => value >= 0 && value <= 1) && [0, 3, 6].every((at) => z[at + 2] <= Math.min(z[at], z[at + 1]));

/** Tries moving every subset of the scores up and down, by ever smaller steps. */
function bruteForce(smoothing) {
  let best = Array(9).fill(0);
  for (let step = 1; step > 1e-5; ) {
    const before = best;
    for (const subset of range(512)) {
      for (const move of [step, -step]) {
        const next = best.map((value, i) => value + move * ((subset >> i) & 1));
        if (isFeasible(next) && objective(next, smoothing) < objective(best, smoothing) - 1e-12) best = next;
      }
    }
    if (best === before) step /= 2;
  }
  return best;
}

test("the gradient matches finite differences", async () => {
  const [z, smoothing] = [gaussians(seededRandom(1), 9), { beta: 0.7, gamma: 0.4 }];
  const slopes = await slopesOf((point) => objective(point, smoothing), z);
  expect(largestDifference(await gradientAt({ ...graph.labels, data: z }, graph, smoothing), slopes)).toBeLessThan(
    1e-3,
  );
});

test.each([
  { beta: 0.3, gamma: 0.1 },
  { beta: 2, gamma: 0.5 },
])("it finds the constrained optimum for %j", async (smoothing) => {
  const { data } = await propagate(graph, smoothing, 300);
  expect(isFeasible(data)).toBe(true);
  expect(largestDifference(data, bruteForce(smoothing))).toBeLessThan(2e-3);
});

test("no tag outscores its parent, even where the labels leave the parent out", async () => {
  const problem = plantedProblem();
  const parents = range(problem.seen).map((tag) => (tag < 2 ? [] : [tag >> 1, 0]));
  const scoring = await mlMg.fit({ ...problem, hierarchy: new Hierarchy(parents) });
  for (const row of await scoreRows(scoring, problem.test)) {
    expect(parents.every((above, tag) => above.every((parent) => row[parent] >= row[tag]))).toBe(true);
  }
});
