// How well the names in keyword lists are told from ordinary words: npm run bench -- names
//
// In keyword-lists/, "= title" starts a list. "wait A|B: x, y" puts the names x and y below A|B, and "guess" does so
// for ordinary words. The levels above are part of the list, and are not counted.
import { readFileSync } from "node:fs";
import { Engine } from "../dist/tagger/engine.js";
import { keywordAt, pathOf } from "../dist/tagger/vocabulary/keyword.js";
import { nameOddsFor } from "../dist/tagger/vocabulary/names/classifier.js";
import { findNames, pathKeyOf } from "../dist/tagger/vocabulary/names/names.js";
import { contentLines, splitList } from "../dist/tagger/vocabulary/words.js";

function listsIn(file) {
  const lists = [];
  for (const { text } of contentLines(readFileSync(new URL(`keyword-lists/${file}.txt`, import.meta.url), "utf8"))) {
    const [, label, above, words] = /^(wait|guess)([^:]*):(.*)/.exec(text) ?? [];
    if (!label) lists.push([]);
    for (const word of splitList(words ?? ""))
      lists.at(-1).push({ ...keywordAt(file, [...pathOf(above), word]), isName: label === "wait" });
  }
  return lists;
}

export default async function () {
  const engine = await Engine.open();
  const oddsOf = nameOddsFor(engine.model.textKey, (senses) => engine.embedder.embed(senses));
  for (const file of ["development", "held-out"]) {
    for (const [title, odds] of [["", oddsOf], [", without the classifier"]]) {
      const results = [];
      for (const list of listsIn(file)) {
        const waiting = await findNames(list, {}, [], odds);
        results.push(...list.map(({ path, isName }) => ({ path, isName, waits: waiting.has(pathKeyOf(path)) })));
      }
      console.log(`\n${file}${title}`);
      for (const [fault, ofNames] of Object.entries({ "names guessed": true, "ordinary words held back": false })) {
        const all = results.filter(({ isName }) => isName === ofNames);
        const wrong = all.filter(({ waits }) => waits !== ofNames).map(({ path }) => path.join("|"));
        const share = ((100 * wrong.length) / all.length).toFixed(1);
        console.log(`  ${fault}: ${wrong.length} of ${all.length} (${share}%)${odds ? `  ${wrong.join(", ")}` : ""}`);
      }
    }
  }
  await engine.close();
}
