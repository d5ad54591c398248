import { expect, test } from "vitest";
import { tagCommand } from "../src/cli/tag.js";
import { fewtags, inProcess, jsonLines, TINY_FLAGS } from "./support/command.js";
import { scratchFile } from "./support/files.js";
import { kennel, keyword, named } from "./support/kennel.js";
import { photoFolder, tagsIn, tinyLibrary } from "./support/library.js";
import { example } from "./support/workspace.js";

const [REX, TOM, OTHERS] = [named("rex", 10), named("tom", 10), named("other", 30)];
const ALL = [...REX, ...TOM, ...OTHERS];
const family = () => scratchFile("family.txt", "People\n\tSarah\n\tDad\nPets\n\tDaisy\nParis\nDog\nBeach");
const EVERY_WORD = { select: "top", minConfidence: 0, limit: 20 };

test("tag guesses no name from a keyword list, lists them, and can be overruled", async () => {
  const args = [example("bus"), "--vocabulary", family(), "--select", "top", "--min-confidence", "0", "--json"];
  const run = await inProcess(tagCommand, args);
  const namesIn = (each) => jsonLines(each)[0].tags.map(({ name }) => name);
  expect(namesIn(run).sort()).toEqual(["Beach", "Dog", "People", "Pets"]);
  expect(run.stderr).toMatch(/4 keywords look like names.*: Daisy, Sarah, Dad, Paris\..*--guess/);

  const overruled = await inProcess(tagCommand, [...args, "--guess", "Paris", "--wait", "Dog"]);
  expect(namesIn(overruled).sort()).toEqual(["Beach", "Paris", "People", "Pets"]);
});

test("vocabulary names says why each keyword waits", async () => {
  const { stdout } = await fewtags(["vocabulary", "names", ...TINY_FLAGS, "--json", "--vocabulary", family()]);
  expect(jsonLines({ stdout })).toEqual([
    { id: "Sarah", path: ["People", "Sarah"], reason: "name" },
    { id: "Dad", path: ["People", "Dad"], reason: "name" },
    { id: "Daisy", path: ["Pets", "Daisy"], reason: "namesake" },
    { id: "Paris", path: ["Paris"], reason: "name" },
  ]);
});

test("a catalogue loses the names that were guessed, and keeps those that were accepted", async () => {
  const notices = [];
  const library = await tinyLibrary({ onEvent: ({ message = "" }) => notices.push(message) });
  const folder = await photoFolder("a.jpg", "b.jpg");
  const withSarah = async () =>
    Object.entries(await tagsIn(library)).flatMap(([key, tags]) => (tags.some(({ id }) => id === "Sarah") ? key : []));
  await library.index([folder], { vocabulary: family(), ...EVERY_WORD, guess: ["*"] });
  await library.review([`${folder}/a.jpg`], { accept: ["Sarah"] });
  expect(await withSarah()).toHaveLength(2);

  expect(await library.index([], { guess: [] })).toMatchObject({ retagged: 2 });
  expect(await withSarah()).toEqual(["a.jpg"]);
  expect(notices.join()).toContain("Sarah, Dad, Paris");
});

test.each(["vocabulary", "addFile"])(
  "a name in a list given as %s is tagged once learn has examples",
  async (option) => {
    const { library, at, found } = await kennel(ALL);
    await library.index([], { [option]: family(), defaults: true });
    await library.review(TOM.slice(0, 7).map(at), { accept: ["Sarah"] });
    for (const name of REX.slice(0, 7)) keyword(at(name), "Daisy");
    const { words } = await library.learn();
    expect(words.map(({ word }) => word.split("|").at(-1)).sort()).toEqual(["Daisy", "Sarah"]);
    expect([await found("Sarah"), await found("Daisy and Pets"), await found("Dad")]).toEqual([TOM, REX, []]);
    const { hits } = await library.search({ text: "Sarah", limit: TOM.length });
    expect(hits.map(({ path }) => path).sort()).toEqual(TOM.map(at));
    expect(await library.learn()).toMatchObject({ improved: false });

    await library.unlearn();
    expect(await found("Sarah")).toEqual(TOM.slice(0, 7));
  },
);

test("an accepted Sky is learned as a word of its own, beside the built-in sky", async () => {
  const { library, at } = await kennel([...REX, ...OTHERS], { tags: undefined });
  await library.review(REX.slice(0, 7).map(at), { accept: ["Sky"] });
  await library.learn();
  const { tags } = await library.photo(at(REX[9]));
  expect(tags.map(({ id }) => id)).toContain("Sky");
});
