import { expect, test } from "vitest";
import { range } from "../../../base/math/vectors.js";
import { Batcher } from "./batcher.js";

function doubling(size, during = () => {}) {
  const batches = [];
  const batcher = new Batcher(size, async (items) => {
    batches.push(items);
    await during(items);
    return items.map((item) => 2 * item);
  });
  return { batcher, batches };
}

test("calls that are made together fill batches in order, and each gets its own result", async () => {
  const { batcher, batches } = doubling(3);
  expect(await Promise.all(range(7).map((item) => batcher.run(item)))).toEqual([0, 2, 4, 6, 8, 10, 12]);
  expect(batches).toEqual([[0, 1, 2], [3, 4, 5], [6]]);
});

test("a lone call does not wait for company, and those that come meanwhile go together", async () => {
  const later = [];
  const { batcher, batches } = doubling(4, ([first]) => first === 0 && later.push(batcher.run(1), batcher.run(2)));
  expect(await batcher.run(0)).toBe(0);
  expect(await Promise.all(later)).toEqual([2, 4]);
  expect(await batcher.run(3)).toBe(6);
  expect(batches).toEqual([[0], [1, 2], [3]]);
});

test("a failed batch fails only its own calls, and an aborted call is not run", async () => {
  const { batcher, batches } = doubling(2, (items) => items.includes(0) && Promise.reject("lost"));
  const calls = range(5).map((item) => batcher.run(item, item === 2 ? AbortSignal.abort("aborted") : undefined));
  const outcomes = await Promise.all(calls.map((call) => call.catch((reason) => reason)));
  expect(outcomes).toEqual(["lost", "lost", "aborted", 6, 8]);
  expect(batches).toEqual([
    [0, 1],
    [3, 4],
  ]);
});
