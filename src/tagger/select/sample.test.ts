import { expect, test } from "vitest";
import { candidatesOf, idsOf, reasonsOf } from "../../../test/support/candidates.js";
import { range } from "../../base/math/vectors.js";
import { pathWeightsOf, sampleSelection } from "./sample.js";

const { choose, hierarchy } = candidatesOf({
  bus: { whole: 6 },
  "bus station": { like: "bus", scene: true },
  tram: { like: "bus", at: "bus", best: 5 },
  ...{ road: {}, tree: {}, sky: {} },
});
const draw = (seed, request = { limit: 3 }) =>
  sampleSelection(choose(request), hierarchy, pathWeightsOf(hierarchy), seed);

test("a seed gives one list, and seeds give every list without a doubted tag or an echo of the subject", () => {
  const lists = () => range(40).map((seed) => idsOf(draw(seed)).sort().join());
  expect(lists()).toEqual(lists());
  expect(new Set(lists())).toEqual(new Set(["bus,road,sky", "bus,road,tree", "bus,sky,tree", "road,sky,tree"]));
});

test("those that were never in the draw keep their verdicts", () => {
  const reasons = Object.values(reasonsOf(draw(1).verdicts));
  expect(reasons.sort()).toEqual(["not-drawn", "outdone bus", "redundant bus"]);
});

test("where nothing is worth saying, nothing is drawn", () => {
  expect(draw(1, { minConfidence: 10 }).chosen).toEqual([]);
});
