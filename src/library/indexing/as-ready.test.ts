import { setImmediate } from "node:timers/promises";
import { expect, test } from "vitest";
import { range } from "../../base/math/vectors.js";
import { mapAsReady } from "./as-ready.js";

test("results pass a slow item, and no more are under way than the width of the moment", async () => {
  let [release, started] = [() => {}, 0];
  const slow = new Promise((resolve) => {
    release = resolve;
  });
  const [given, open] = [[], []];
  const map = async (item) => {
    started++;
    await (item === 0 ? slow : setImmediate());
    return item;
  };
  for await (const item of mapAsReady(range(8), () => (given.length < 2 ? 2 : 4), map)) {
    open.push(started - given.length);
    if (given.push(item) === 7) release();
  }
  expect(given).toEqual([1, 2, 3, 4, 5, 6, 7, 0]);
  expect(open).toEqual([2, 2, 4, 4, 4, 3, 2, 1]);
});

test("a rejection reaches the consumer", async () => {
  const results = mapAsReady(
    [1, 2],
    () => 2,
    () => Promise.reject(new Error("bad")),
  );
  await expect(results.next()).rejects.toThrow("bad");
});
