import { expect, test } from "vitest";
import { keyOf, stemOf, stemsOf } from "./words.js";

test.each([
  ["Hot-Dog", " hot_dog"],
  ["cafe\u0301", "CAFÉ"],
  ["St\u00A0John’s", "st  john's"],
  ["um\u00ADbrella\u200B", "umbrella"],
])("%j and %j are one word", (a, b) => {
  expect(keyOf(a)).toBe(keyOf(b));
});

test.each([
  "dog dogs",
  "bus buses",
  "glass glasses",
  "bench benches",
  "box boxes",
  "puppy puppies",
  "cookie cookies",
  "tie ties",
  "horse horses",
])("%s share a stem", (pair) => {
  expect(new Set(pair.split(" ").map(stemOf)).size).toBe(1);
});

test("a caption is split into stems", () => {
  expect(stemsOf("A man's 2 Dogs, on grass—near a cactus.").join(" ")).toBe("a man 2 dog on grass near a cactus");
});
