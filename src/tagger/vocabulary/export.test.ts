import { parse } from "csv-parse/sync";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { scratchFile } from "../../../test/support/files.js";
import { EXPORTERS, listWords, pathTo, searchWords } from "./export.js";
import { parseKeywords } from "./files/keyword-file.js";
import { loadVocabulary } from "./vocabulary.js";

const wordsOf = async (options) => listWords(await loadVocabulary(options));
const word = (name, parents = [], aliases = [], heading = false) => ({ id: name, name, parents, aliases, heading });

const AWKWARD = [
  "dog",
  "tag",
  "path",
  "=1+1",
  "'=1",
  "-5",
  "@home",
  "＋1",
  "# 1",
  "1.10",
  "Výlet",
  "a, b",
  "a;b",
  '"a"',
  ",a",
  "a,",
];

describe.each([
  ["lightroom", "a.txt"],
  ["paths", "a.txt"],
  ["csv", "a.csv"],
])("the %s export reads back", (format, file) => {
  const kept = (aliases) => (format === "paths" ? [] : aliases);

  test("the built-in vocabulary", async () => {
    const words = await wordsOf({});
    const again = await wordsOf({ vocabulary: scratchFile(file, EXPORTERS[format](words)) });
    expect(again).toEqual(words.map((each) => ({ ...each, id: each.name, aliases: kept(each.aliases) })));
  });

  test("trees of awkward names", () => {
    const level = (below) =>
      fc.uniqueArray(
        fc.tuple(fc.constantFrom(...AWKWARD), fc.subarray(AWKWARD, { maxLength: 2 }), fc.boolean(), below),
        { maxLength: 3, selector: ([name]) => name },
      );
    const flatten = (nodes, parents) =>
      nodes.flatMap(([name, aliases, heading, below]) => [
        word(name, parents, aliases, heading),
        ...flatten(below, [name, ...parents]),
      ]);
    const property = fc.property(level(level(level(fc.constant([])))), (tree) => {
      const words = flatten(tree, []);
      fc.pre(words.length > 0);
      expect(parseKeywords(EXPORTERS[format](words), file)).toEqual(
        words.map((each) => ({
          path: pathTo(each),
          aliases: kept(each.aliases),
          prompts: [],
          headings: each.heading ? [0] : [],
        })),
      );
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });
});

test("the Lightroom form is tabs, brackets and braces", () => {
  const words = [word("Pets", [], [], true), word("dog", ["Pets"], ["pooch"])];
  expect(EXPORTERS.lightroom(words)).toBe("[Pets]\n\tdog\n\t\t{pooch}\n");
});

test("no CSV cell starts a formula", () => {
  const names = ["=1", "+1", "-1", "@a"];
  const rows = parse(EXPORTERS.csv(names.map((name) => word(name, [name], [name]))), { from: 2 });
  expect(rows).toEqual(names.map((name) => Array(3).fill(`'${name}`)));
});

test("search ignores case and accents, and puts exact matches first", () => {
  const words = [word("cafeteria"), word("tea"), word("bistro", [], ["Café"])];
  expect(searchWords(words, "CAFE").map(({ name }) => name)).toEqual(["bistro", "cafeteria"]);
});
