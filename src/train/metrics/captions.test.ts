import { expect, test } from "vitest";
import { captionMeasures, confirmingWord } from "./captions.js";

const tag = (name, parent = "", ...aliases) => ({
  name: name.split(" "),
  aliases: aliases.map((alias) => alias.split(" ")),
  parent: parent ? [parent] : [],
});
const words = (text) => new Set(text.split(" "));

test.each([
  ["vehicle lorry truck", "truck"],
  ["vehicle lorry", "lorry"],
  ["vehicle", "vehicle"],
  ["fire big", undefined],
])("the caption %j confirms a fire truck by %s", (caption, word) => {
  expect(confirmingWord(tag("fire truck", "vehicle", "big lorry"), words(caption))).toBe(word);
});

test("the measures match a case worked by hand", () => {
  const photos = [
    { tags: [tag("person"), tag("beagle", "dog"), tag("hot dog"), tag("man", "person")], words: words("person dog") },
    { tags: [tag("tennis ball"), tag("tennis racket")], words: words("ball racket") },
    { tags: [tag("yo yo")], words: words("toy") },
    { tags: [], words: words("wall") },
  ];
  expect(captionMeasures(photos)).toEqual({ confirmed: 4 / 6, differentConfirmed: 3 / 4, repeats: 1 / 4 });
});
