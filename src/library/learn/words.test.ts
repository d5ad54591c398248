import { expect, test } from "vitest";
import { entryNamed, loadVocabulary } from "../../tagger/vocabulary/vocabulary.js";
import { namesakesIn, placeWords } from "./words.js";

const vocabulary = await loadVocabulary({});
/** Places words as if the tagger were sure of the built-in word on all their photos. */
const place = (...said) =>
  placeWords(
    said.map((word, at) => ({ examples: [at], rejections: [], ...word })),
    vocabulary,
    namesakesIn(vocabulary),
    () => [5],
  );

test.each(["Daisy", "Teddy", "Kitty", "home", "Sky"])(
  "%s, once typed, is learned as a word of its own",
  async (name) => {
    const [word] = place({ path: [name], isTyped: true });
    expect([word.path, word.entry]).toEqual([[name], undefined]);
    const learned = await loadVocabulary({}, { tags: [], keywords: [], probes: [{ ...word, effect: "give" }] });
    expect(learned.entries.filter(({ probes }) => probes)).toMatchObject([{ id: name, learned: "added" }]);
    expect(learned.entries[entryNamed(learned)(name)].id).toBe(name);
  },
);

test("a file's keyword trains the built-in word that its photos show, apart from a typed one", () => {
  expect(place({ path: ["Daisies"] }, { path: ["Daisy"], isTyped: true })).toMatchObject([
    { entry: "daisy", examples: [0] },
    { path: ["Daisy"], examples: [1] },
  ]);
});
