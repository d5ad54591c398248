import { expect, test } from "vitest";
import { failure, SAVED_AS, scratchFile, scratchFolder } from "../../../test/support/files.js";
import { builtIn, namesIn, readBuiltIn } from "./built-in.js";
import { problemsOf } from "./check.js";

const vocabularyOf = (topics, dutch = "") =>
  readBuiltIn(
    scratchFolder({
      "topics/a.txt": "# Pets\nanimal | | 3 | | | heading, scene\ndog | animal | 5 | pooch | a; b\n",
      "topics/b.txt": topics,
      "homonyms.txt": "Bat, mouse",
      "languages/en.txt": "",
      "languages/nl.txt": dutch,
    }),
  );

test("the shipped vocabulary has at least 3,000 concepts, and no problems", async () => {
  const vocabulary = await builtIn();
  expect(vocabulary.concepts.length).toBeGreaterThanOrEqual(3000);
  expect(await problemsOf(vocabulary)).toEqual([]);
});

test("columns are read, and scene is inherited across files but heading is not", async () => {
  const vocabulary = await vocabularyOf("pug | dog | 2");
  expect(vocabulary.concepts.slice(1)).toEqual([
    {
      id: "dog",
      parent: "animal",
      prior: 5,
      aliases: ["pooch"],
      prompts: ["a", "b"],
      flags: ["scene"],
      place: "a.txt:3",
    },
    { id: "pug", parent: "dog", prior: 2, aliases: [], prompts: ["pug"], flags: ["scene"], place: "b.txt:1" },
  ]);
  expect(vocabulary.homonyms).toEqual(new Set(["bat", "mouse"]));
  expect(await problemsOf(vocabulary)).toEqual([]);
});

test.each([
  ["a | b | 1\nb | a | 1", "", 'b.txt:2: "b" is its own ancestor'],
  ["a | a | 1", "", 'b.txt:1: "a" is its own ancestor'],
  ["pug | dgo | 1", "", 'b.txt:1: "pug" is an orphan: there is no "dgo"'],
  ["Dog | | 1", "", 'b.txt:1 (en): "dog" is a duplicate of a.txt:3'],
  ["hound | | 1 | pooch", "", 'b.txt:1 (en): "pooch" is a duplicate of a.txt:3'],
  ["a | dog | 1\nb | a | 1\nc | b | 1\nd | c | 1", "", 'b.txt:4: "d" is more than 5 levels deep'],
  ["a | dog", "", 'b.txt:1: "a" needs a prior from 1 to 5'],
  ["a | | 1 | | | heading", "", 'b.txt:1: "a" is a heading over nothing'],
  ["a | | 1 | | | scen", "", 'b.txt:1: "a" has an unknown flag "scen"'],
  ["a/b | | 1", "", 'b.txt:1 (en): "a/b" holds a character that splits keywords'],
  ["", "cat | kat", 'nl.txt:1: there is no concept "cat"'],
  ["", "dog | hond\ndog | reu", 'nl.txt:2: "dog" is named twice'],
  ["", "dog | dier\nanimal | dier", 'a.txt:3 (nl): "dier" is a duplicate of a.txt:2'],
])("problemsOf finds the fault in %j %j", async (topics, dutch, problem) => {
  expect(await problemsOf(await vocabularyOf(topics, dutch))).toContain(problem);
});

test.each(SAVED_AS)("a language file saved with %s names some concepts, and the rest stay English", async (_, save) => {
  const path = scratchFile("own.TXT", save("id | name\n# Tiere\nDog | Hündchen | Köter, Wauwau |\n"));
  expect(await namesIn(await vocabularyOf(""), path)).toEqual([
    { name: "animal", aliases: [] },
    { name: "Hündchen", aliases: ["Köter", "Wauwau"] },
  ]);
});

test.each(["nl", "NL", "nl-BE", "nl_BE.UTF-8"])("the code %s finds its file", async (code) => {
  expect((await namesIn(await vocabularyOf("", "dog | hond"), code))[1].name).toBe("hond");
});

test("an unknown code names the known ones", async () => {
  await expect(namesIn(await vocabularyOf(""), "xx")).rejects.toEqual(failure("INVALID_OPTION", "one of en, nl"));
});

test.each([
  ["dog,Hund", 'expected "id | name"'],
  ["dgo | Hund", 'there is no concept "dgo"'],
  ["dog | Hündchen", "this holds control characters or is not UTF-8"],
])("the Latin-1 line %j is refused by its number", async (line, message) => {
  const names = namesIn(await vocabularyOf(""), scratchFile("own.txt", Buffer.from(`\n${line}`, "latin1")));
  await expect(names).rejects.toEqual(failure("INVALID_VOCABULARY", `own.txt:2: ${message}`));
});
