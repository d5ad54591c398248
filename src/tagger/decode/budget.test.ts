import { once } from "node:events";
import { setTimeout } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { Worker } from "node:worker_threads";
import { expect, test } from "vitest";
import { packagePath } from "../../base/files.js";
import { alone, withinBudget } from "./budget.js";

test("decodes run together while they fit the budget, and a large one runs alone and in its turn", async () => {
  const running = new Set();
  const company = await Promise.all(
    [100, 100, 600, 100, 1, 250].map((megabytes, at) =>
      withinBudget(megabytes, async () => {
        const found = [...running].filter((other) => other !== 4);
        running.add(at);
        await setTimeout(20);
        running.delete(at);
        return found;
      }),
    ),
  );
  expect(company).toEqual([[], [0], [], [], [0, 1], []]);
});

test("threads have one budget, and one that dies gives its share back", async () => {
  const url = JSON.stringify(pathToFileURL(packagePath("dist/tagger/decode/budget.js")));
  const worker = new Worker(
    `const { parentPort } = require("node:worker_threads");
    import(${url}).then(({ alone }) => alone(() => new Promise(() => {
      parentPort.on("message", () => { throw new Error("dies"); }).postMessage("holding");
    })));`,
    { eval: true },
  ).on("error", () => {});
  await once(worker, "message");
  const mine = alone(async () => "ran");
  expect(await Promise.race([mine, setTimeout(50, "waits")])).toBe("waits");
  worker.postMessage("go");
  expect(await mine).toBe("ran");
});
