import { expect, test } from "vitest";
import { Context } from "./context.js";

test("the engine is opened with the library's machine options, and the run's settings", async () => {
  const machine = { device: "auto", threads: 3, offline: true, cacheDir: "cache" };
  const context = new Context(undefined, { ...machine, quality: "fast" }, async (options) => options);
  expect(await context.engine({ quality: "thorough" })).toEqual({ ...machine, quality: "thorough" });
});
