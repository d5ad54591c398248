import { setImmediate } from "node:timers/promises";
import { expect, test } from "vitest";
import { Turns } from "./turns.js";

test("a job that runs alone overlaps no other, even when one fails, and the rest overlap", async () => {
  const [turns, running, seen] = [new Turns(), new Set(), []];
  const jobs = [..."abCDef"].map((name) =>
    turns[name < "a" ? "alone" : "together"](async () => {
      seen.push([...running.add(name)].join(""));
      await setImmediate();
      running.delete(name);
      if ("aC".includes(name)) throw new Error(name);
    }),
  );
  await Promise.allSettled(jobs);
  expect(seen).toEqual(["a", "ab", "C", "D", "e", "ef"]);
});
