import { expect, test } from "vitest";
import { gaussians, seededRandom } from "../../base/math/random.js";
import { cosine, dot, meanRow, normalise, range, rowOf } from "../../base/math/vectors.js";
import { heatMapOf } from "./heat-map.js";

test("a patch has its region's score, less what the region shares with the whole photo", async () => {
  const instances = Float32Array.of(1, 0, 0, 1, 0.5, Math.sqrt(0.75));
  const heatMap = await heatMapOf({ grid: 2, dim: 2, regions: 2, instances, owners: Uint8Array.of(1, 0, 0, 1) });
  expect([...heatMap([4, 3, 7])]).toEqual([5, 3, 3, 5].map((score) => expect.closeTo(score, 4)));
});

test("it equals an average over every patch, weighted by likeness about the photo's mean", async () => {
  const [random, grid, dim, regions] = [seededRandom(1), 4, 3, 7];
  const rows = range(1 + regions).map(() => normalise(gaussians(random, dim).map((value) => 1 + value)));
  const instances = Float32Array.from(rows.flatMap((row) => [...row]));
  const owners = Uint8Array.from(range(grid * grid), (patch) => (patch < regions ? patch : patch % 3));
  const scores = gaussians(random, 1 + regions, 3);
  const patches = Float32Array.from([...owners].flatMap((owner) => [...rows[1 + owner]]));
  const mean = meanRow(patches, dim);
  const centred = (patch) => rowOf(patches, patch, dim).map((value, i) => value - mean[i]);
  const own = [...owners].map((owner) => scores[1 + owner] - scores[0] * dot(rows[0], rows[1 + owner]));
  const truth = own.map((_, a) => {
    const weights = own.map((_, b) => Math.exp(cosine(centred(a), centred(b)) / 0.15));
    return dot(weights, own) / weights.reduce((sum, weight) => sum + weight);
  });
  const heat = (await heatMapOf({ grid, dim, regions, instances, owners }))(scores);
  expect([...heat]).toEqual(truth.map((score) => expect.closeTo(score, 3)));
});

test("regions that are all the same give numbers", async () => {
  const instances = Float32Array.of(1, 0, 1, 0, 1, 0);
  const heatMap = await heatMapOf({ grid: 2, dim: 2, regions: 2, instances, owners: Uint8Array.of(1, 0, 0, 1) });
  expect([...heatMap([1, 3, 3])]).toEqual([2, 2, 2, 2]);
});
