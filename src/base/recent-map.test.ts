import { expect, test } from "vitest";
import { RecentMap } from "./recent-map.js";

test("the value that was used longest ago makes room", () => {
  const map = new RecentMap(2);
  const held = () => ["a", "b", "c"].map((key) => map.get(key));
  map.set("a", 0);
  map.set("b", 1);
  map.get("a");
  map.set("c", 2);
  expect(held()).toEqual([0, undefined, 2]);
  map.delete("c");
  expect(held()).toEqual([0, undefined, undefined]);
});
