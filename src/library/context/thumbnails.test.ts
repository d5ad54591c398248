import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratch } from "../../../test/support/workspace.js";
import { digestOf } from "../../base/digest.js";
import { range } from "../../base/math/vectors.js";
import { ThumbnailCache } from "./thumbnails.js";

test("the cache keeps no more than its bound, and may be unwritable", async () => {
  const folder = scratch({ file: "" });
  const cache = new ThumbnailCache(folder, 3);
  const neighbours = range(3000)
    .map(String)
    .filter((name) => digestOf(name).startsWith("00"));
  for (const name of neighbours.slice(0, 3)) await cache.set(name, Buffer.from(name));
  expect(String(await cache.get(neighbours[0]))).toBe(neighbours[0]);
  for (const name of neighbours) await cache.set(name, Buffer.from(name));
  expect(neighbours.length).toBeGreaterThan(3);
  expect(readdirSync(join(folder, "00"))).toHaveLength(3);

  const blocked = new ThumbnailCache(join(folder, "file"));
  await blocked.set("a", Buffer.from("a"));
  expect(await blocked.get("a")).toBeUndefined();
});
