import { expect, test } from "vitest";
import { scratchFile } from "../../../../test/support/files.js";
import { builtIn, languagesIn } from "../built-in.js";
import { EXPORTERS, listWords } from "../export.js";
import { loadVocabulary } from "../vocabulary.js";

const fileOf = (words) => scratchFile("words.txt", words.split(", ").join("\n"));

/** The words that a photo can be given, and that have nothing below them. */
async function guessedIn(options, oddsOf) {
  const { entries } = await loadVocabulary(options, undefined, oddsOf);
  const parents = new Set(entries.map(({ parent }) => parent));
  const guessed = entries.filter(({ sayable, builtIn }, at) => sayable && !builtIn && !parents.has(at));
  return guessed.map(({ name }) => name).join(", ");
}

/** A model that takes every word for an ordinary one, so that only the rules hold any back. */
const credulous = async (texts) => texts.map(() => -20);

test.each([
  ["people and places", "Sarah, Dad, Grandma, Paris, Lake Tahoe, Dog, Surfing, Beach", "Dog, Surfing, Beach"],
  ["German", "Oma, Onkel Jürgen, München, Omas Garten, Hund, Strand, Sonnenuntergang", "Hund, Strand, Sonnenuntergang"],
  ["events", "Christmas 2019, Sarah's Wedding, Urlaub 2018, Ski trip '09, Christmas, Wedding", "Christmas, Wedding"],
  ["occasions", "Family Reunion, Oktoberfest, Trip to the coast, Klassentreffen, Tour Bus", "Tour Bus"],
  ["workflow", "To print, Favourites, Zum Drucken, Status|Red, Golden Retriever", "Golden Retriever"],
  ["namesakes", "Rose, Daisy, Bella, Max, Turkey, Tiger, Tulip", "Tiger, Tulip"],
  ["namesakes among their kind", "Rose, Daisy, Tulip, Orchid, Sunflower", "Rose, Daisy, Tulip, Orchid, Sunflower"],
  ["lower case throughout", "sarah, paris, daisy, dog", "dog"],
  ["capitals for names only", "Sarah, Rose, daisy, dog", "daisy, dog"],
  ["capitals throughout", "SARAH, DAISY, DOG", "DOG"],
  ["people", "People|Family|Rose, People|River, People|Bear, People|Child, 01 Personen|Fuchs", "Child"],
  ["pets", "Pets|Daisy, Pets|Tiger, Haustiere|Keks, Animals|Dogs|Biscuit, Animals|Daisy, Pets|Cat", "Cat"],
  ["pets named as other animals", "Cats|Mouse, Hunde|Spatz, Dogs|Bunny, Dogs|Beagle, Horses|Foal", "Beagle, Foal"],
  ["surnames that are trades", "Familie|Fischer, Freunde|Koch, Familie|Baby, People|Chef", "Baby, Chef"],
  [
    "places",
    "Places|Turkey, Places|Reading, Orte|Essen, Länder|Island, Stonehenge, Places|Beach, Orte|Strand",
    "Beach, Strand",
  ],
  ["things", "Flowers|Rose, Animals|Birds|Robin, Birds|Kingfisher, Food|Turkey", "Rose, Robin, Kingfisher, Turkey"],
  ["headings that are no kind of thing", "Portraits|Rose, Cows|Daisy, Garden|Lily", "Lily"],
  ["species", "Anna's Hummingbird, Canada Goose, Anna's Dog", "Anna's Hummingbird, Canada Goose"],
  ["what is below a name", "California|Beach, 2019|Snow, My Photos|Dog, Family|Baby", "Dog, Baby"],
])("in a list with %s, only the ordinary words are guessed", async (_, words, guessed) => {
  expect(await guessedIn({ vocabulary: fileOf(words) }, credulous)).toBe(guessed);
});

test("the model is asked only about words that no list knows, and decides them", async () => {
  const asked = [];
  const oddsOf = async (texts) => texts.map((text) => (asked.push(text) && text === "Hooge" ? 5 : -5));
  const vocabulary = fileOf("Sarah|Zork, Dog, Orte|Hooge|Strand, Halligwarft");
  expect(await guessedIn({ vocabulary }, oddsOf)).toBe("Dog, Halligwarft");
  expect(asked).toEqual(["Hooge", "Halligwarft"]);
});

test("with no classifier, an unknown word waits unless its lower case speaks for it", async () => {
  expect(await guessedIn({ vocabulary: fileOf("Zork, blip, dog") })).toBe("blip, dog");
  expect(await guessedIn({ vocabulary: fileOf("sarah, blip, dog") })).toBe("dog");
});

test.each([
  [{ guess: ["paris", "Pets"] }, "Paris, Rex, Tiger, Dog, Beach"],
  [{ guess: ["Pets|Tiger"], wait: ["dog"] }, "Tiger, Beach"],
  [{ guess: ["*"], wait: ["Pets", "Sarah"] }, "Paris, Dog, Beach"],
  [{ guess: ["Pets|Rex"], wait: ["Pets", "Places"] }, "Rex, Dog"],
  [{ add: ["Sarah"] }, "Sarah, Dog, Beach"],
])("the owner overrules it with %j", async (options, guessed) => {
  const vocabulary = fileOf("Sarah, Paris, Pets|Rex, Pets|Tiger, Dog, Places|Beach");
  expect(await guessedIn({ vocabulary, ...options })).toBe(guessed);
});

test("words given one by one, or with a prompt, are asked for", async () => {
  expect(await guessedIn({ tags: ["Sarah"], add: ["Paris"], addFile: fileOf("Sarah, Dad") })).toBe("Sarah, Paris");
  const vocabulary = scratchFile("words.csv", "tag,parent,prompt\nRex,dog,black shaggy dog\nMax,dog,");
  expect(await guessedIn({ vocabulary })).toBe("Rex");
});

test("an added list's Daisy waits, and leaves the flower as it was", async () => {
  const { entries, phrases } = await loadVocabulary({ addFile: fileOf("Daisy, Dog|Rex") });
  expect(entries.filter(({ name }) => /^(daisy|dog|rex)$/i.test(name))).toMatchObject([
    ...[
      { id: "dog", sayable: true },
      { id: "daisy", sayable: true },
    ],
    ...[
      { id: "Daisy", sayable: false },
      { id: "Rex", sayable: false },
    ],
  ]);
  expect(phrases).toEqual([[], []]);
});

test("a list of names alone is no mistake, and is exported as it came", async () => {
  const words = await listWords(await loadVocabulary({ vocabulary: fileOf("Sarah, Pets|Daisy") }));
  expect(EXPORTERS.paths(words)).toBe("Sarah\nPets\nPets|Daisy\n");
  expect(await guessedIn({ vocabulary: fileOf("Sarah") })).toBe("");
});

test("a head that was trained on a name gives it, but not one that was trained on its namesake", async () => {
  const head = { tags: ["Sarah", "daisy"], keywords: [] };
  const { entries } = await loadVocabulary({ vocabulary: fileOf("Sarah, Daisy, Dad") }, head);
  expect(entries.map(({ sayable }) => sayable)).toEqual([true, false, false]);
});

test.each(await languagesIn((await builtIn()).folder))(
  "no built-in word in %s waits once exported",
  async (language) => {
    const exported = EXPORTERS.lightroom(await listWords(await loadVocabulary({ language })));
    const { entries } = await loadVocabulary({ language, vocabulary: scratchFile("words.txt", exported) });
    expect(entries.filter(({ waiting }) => waiting).map(({ id, waiting }) => `${id} ${waiting}`)).toEqual([]);
  },
);
