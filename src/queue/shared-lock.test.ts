import { setImmediate } from "node:timers/promises";
import { expect, test } from "vitest";
import { SharedLock } from "./shared-lock.js";

test("a job that runs alone overlaps no other, even when one fails, and the rest overlap", async () => {
  const [lock, running, seen] = [new SharedLock(), new Set(), []];
  const jobs = [..."abCDef"].map((name) =>
    lock[name < "a" ? "exclusive" : "shared"](async () => {
      seen.push([...running.add(name)].join(""));
      await setImmediate();
      running.delete(name);
      if ("aC".includes(name)) throw new Error(name);
    }),
  );
  await Promise.allSettled(jobs);
  expect(seen).toEqual(["a", "ab", "C", "D", "e", "ef"]);
});
