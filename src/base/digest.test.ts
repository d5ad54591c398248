import { expect, test } from "vitest";
import { scratchFile } from "../../test/support/files.js";
import { digestOf, sha256OfFile } from "./digest.js";

test("a file and a part of one give the standard's digest of abc", async () => {
  const abc = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
  expect(await sha256OfFile(scratchFile("a", "abc"))).toBe(abc);
  expect(await sha256OfFile(scratchFile("a", "..abc."), { start: 2, end: 4 })).toBe(abc);
});

test("digestOf is the start of the SHA-256 of the JSON", () => {
  expect(digestOf({})).toBe("44136fa355b3678a1146ad16");
  expect(digestOf(["a", "b"])).not.toBe(digestOf(["a,b"]));
});
