import { sigmoid } from "../../base/math/vectors.js";
import type { Probe } from "../../tagger/score/head-file.js";
import { wordsOf } from "../../tagger/vocabulary/builder.js";
import type { Entry } from "../../tagger/vocabulary/entry.js";
import type { Vocabulary } from "../../tagger/vocabulary/vocabulary.js";
import { keyOf, stemOf } from "../../tagger/vocabulary/words.js";
import type { WordLabels } from "./labels.js";
import { median } from "./probe.js";

/** A keyword means the word of the same name if the tagger's median confidence in that, on its photos, reaches this. */
const SEEN = 0.2;

/** A word to learn, with its place in the vocabulary. */
export interface Word extends WordLabels, Pick<Probe, "root"> {}

/** The entry that a keyword may mean. It is `certain` unless it could be a namesake, as a dog called Daisy is. */
export type Namesake = { index: number; certain: boolean } | undefined;

export function namesakesIn({ entries }: Vocabulary): (word: WordLabels) => Namesake {
  const byId = new Map(entries.map(({ id }, index) => [id, index]));
  const byName = new Map<string, number[]>();
  // Names come before aliases, and both before plurals.
  const forms = [
    ({ name }: Entry) => [keyOf(name)],
    ({ aliases }: Entry) => aliases.map(keyOf),
    ({ name }: Entry) => [stemOf(keyOf(name))],
  ];
  for (const formsOf of forms) {
    for (const [index, entry] of entries.entries())
      for (const key of formsOf(entry)) byName.set(key, [...(byName.get(key) ?? []), index]);
  }
  const namesAbove = ({ parent }: Entry): string[] =>
    parent < 0 ? [] : [...wordsOf(entries[parent]), ...namesAbove(entries[parent])];
  return ({ path, entry, isTyped }) => {
    const exact = byId.get(entry ?? path.join("|"));
    if (exact !== undefined) return { index: exact, certain: true };
    const [name, ...parents] = path.map(keyOf).reverse();
    const alike = byName.get(name) ?? byName.get(stemOf(name)) ?? [];
    const named = alike.filter((index) => !isTyped || entries[index].waiting || entries[index].name === path.at(-1));
    const certain = named.find((index) => {
      const { builtIn, name: spelling } = entries[index];
      const isInPlace = parents.every((parent) => namesAbove(entries[index]).includes(parent));
      // People give a pet's name a capital, and the built-in words have none.
      return isInPlace && (!builtIn || parents.length > 0 || spelling === path[0]);
    });
    if (certain !== undefined) return { index: certain, certain: true };
    return isTyped || named.length === 0 ? undefined : { index: named[0], certain: false };
  };
}

/**
 * Joins what was said of each word of the vocabulary, and leaves the rest as words to add.
 * `logitsOf` gives the tagger's log-odds for an entry on those of some pictures that were sampled.
 */
export function placeWords(
  said: readonly WordLabels[],
  { entries }: Vocabulary,
  namesakeOf: (word: WordLabels) => Namesake,
  logitsOf: (entry: number, pictures: readonly number[]) => number[],
): Word[] {
  const known = new Map<number, Word>();
  const [added, roots] = [[] as WordLabels[], new Map<string, string>()];
  for (const word of said) {
    const namesake = namesakeOf(word);
    if (!namesake || !(namesake.certain || sigmoid(median(logitsOf(namesake.index, word.examples))) >= SEEN)) {
      added.push(word);
      continue;
    }
    const { id, name } = entries[namesake.index];
    if (word.path.length === 1 && word.entry === undefined) roots.set(keyOf(word.path[0]), id);
    const { examples = [], rejections = [] } = known.get(namesake.index) ?? {};
    known.set(namesake.index, {
      ...{ path: [name], entry: id },
      ...{ examples: examples.concat(word.examples), rejections: rejections.concat(word.rejections) },
    });
  }
  // A beagle is an example of a dog.
  for (const [index, { examples }] of [...known].map(([index, word]) => [index, { ...word }] as const)) {
    for (let above = entries[index].parent; above >= 0; above = entries[above].parent) {
      const word = known.get(above);
      if (word) word.examples = word.examples.concat(examples);
    }
  }
  const rootOf = ({ path }: WordLabels) => (path.length > 1 ? roots.get(keyOf(path[0])) : undefined);
  return [
    ...[...known].map(([index, word]) => (entries[index].waiting ? { ...word, ...placeOf(index, entries) } : word)),
    ...added.map((word) => ({ ...word, root: rootOf(word) })),
  ].map(settled);
}

/** A name that is waiting has no meaning yet, so it is learned as an added word is, at its place in the vocabulary. */
function placeOf(index: number, entries: readonly Entry[]): Pick<Word, "path" | "entry" | "root"> {
  const { id, name, parent, builtIn } = entries[index];
  if (builtIn || parent < 0) return { path: [name], entry: undefined, root: builtIn ? id : undefined };
  const above = placeOf(parent, entries);
  return { ...above, path: [...above.path, name] };
}

/** Lists each picture once, in order. Someone who types a word and removes our copy of it has not rejected it. */
export function settled<T extends WordLabels>(word: T): T {
  const examples = new Set(word.examples);
  const inOrder = (pictures: Iterable<number>) => [...pictures].sort((a, b) => a - b);
  const rejections = new Set(word.rejections.filter((picture) => !examples.has(picture)));
  return { ...word, examples: inOrder(examples), rejections: inOrder(rejections) };
}
