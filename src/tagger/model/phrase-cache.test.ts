import { expect, test } from "vitest";
import { scratch } from "../../../test/support/workspace.js";
import { PhraseCache } from "./phrase-cache.js";

test("a vector is found again in any letter case, but not for another phrase, tower or width", async () => {
  const [folder, vector, phrase] = [scratch(), Float32Array.of(9, 0.5, -1).subarray(1), "AC/DC 自転車"];
  await new PhraseCache(folder, "tower", 2).set([phrase], vector);
  expect(await new PhraseCache(folder, "tower", 2).get([phrase.toLowerCase()])).toEqual(vector);
  expect(await new PhraseCache(folder, "tower", 2).get(["AC/DC"])).toBeUndefined();
  expect(await new PhraseCache(folder, "other", 2).get([phrase])).toBeUndefined();
  expect(await new PhraseCache(folder, "tower", 3).get([phrase])).toBeUndefined();
});
