import { FewtagsError } from "../core/errors.js";
import { type BuiltIn, builtIn, type Naming, namesIn } from "./built-in.js";
import { Hierarchy } from "./hierarchy.js";
import { type Keyword, keywordsOf, MAX_KEYWORDS, pathOf } from "./keyword.js";
import { readKeywordFile } from "./keyword-file.js";
import { keyOf, stemOf } from "./words.js";

export interface VocabularyOptions {
  /** Words to choose from, instead of the built-in vocabulary. `a|b` makes b a kind of a. */
  tags?: readonly string[];
  /** The path of a keyword file to choose from, instead of the built-in vocabulary. */
  vocabulary?: string;
  /** More words. `dog|Rex` puts Rex under dog. */
  add?: readonly string[];
  /** The path of a keyword file with more words. */
  addFile?: string;
  /** Words never to give, nor any kind of them. */
  block?: readonly string[];
  /** The path of a keyword file with words never to give. */
  blockFile?: string;
  /** The language of the built-in names: `en` (the default), `de`, `fr`, `es`, or the path of a language file. */
  language?: string;
  /** Allows the built-in concepts for nudity and underwear. */
  intimate?: boolean;
}

export interface Entry extends Naming {
  id: string;
  /** The entry that it is declared to be a kind of, which comes earlier or later in the list; -1 for none. */
  parent: number;
  /** What is scored for it: a built-in concept, or past those, one of the vocabulary's `phrases`. */
  sense: number;
  /** False for a heading or a blocked word. */
  sayable: boolean;
  blocked: boolean;
  /** True when it comes from the built-in vocabulary, and not from the owner. */
  builtIn?: boolean;
  /** The tags of a head that it stands for, by name or alias. */
  trained?: number[];
  /** A head's probe gives it: a word that the head has `added`, which has no meaning in text, or a `known` one. */
  learned?: "added" | "known";
  /** The rows of a head's probes for it. */
  probes?: number[];
}

/** Where a head's probe belongs in a vocabulary; mil/head.ts describes the fields. */
interface Placing {
  path: string[];
  effect: string;
  entry?: string;
  root?: string;
}

/** The words that a photo may be given. Plain data, so it can be sent to a worker. */
export interface Vocabulary {
  entries: Entry[];
  /** The prompts of each sense that is not built in. */
  phrases: string[][];
}

/** A trained head's `keywords` take the place of the built-in vocabulary, and its `probes` extend any. */
export async function loadVocabulary(
  options: VocabularyOptions,
  head?: { tags: readonly string[]; keywords: Keyword[]; probes?: readonly Placing[] },
): Promise<Vocabulary> {
  const gather = async (words: readonly string[] | undefined, option: string, file: string | undefined) => [
    ...keywordsOf(words ?? [], option),
    ...(file === undefined ? [] : await readKeywordFile(file)),
  ];
  const base = await builtIn();
  const builder = new Builder(base, await namesIn(base, options.language ?? "en"));
  if (options.tags === undefined && options.vocabulary === undefined) {
    if (head?.tags.length) builder.add(head.keywords);
    else builder.addBuiltIn(options.intimate ?? false);
  }
  builder.add(await gather(options.tags, "tags", options.vocabulary));
  builder.add(await gather(options.add, "add", options.addFile), true);
  for (const [row, probe] of (head?.probes ?? []).entries()) builder.place(probe, row);
  builder.block(await gather(options.block, "block", options.blockFile));
  const { entries, phrases } = builder;
  if (!entries.some((entry) => entry.sayable))
    throw new FewtagsError("INVALID_VOCABULARY", "there are no tags to choose from");
  if (head?.tags.length) markTrained(entries, head.tags);
  return { entries, phrases };
}

function pathKey({ name, parent }: Entry, entries: readonly Entry[]): string {
  return (parent < 0 ? "" : `${pathKey(entries[parent], entries)}|`) + keyOf(name);
}

function markTrained(entries: Entry[], tags: readonly string[]): void {
  // A data set's tag may be a path, a|b. It names the entry with that path, or if its last name is no other tag's, with that name.
  const paths = tags.map((tag) => pathOf(tag).map(keyOf));
  const byPath = new Map(paths.map((path, row) => [path.join("|"), row]));
  const byName = new Map<string | undefined, number[]>();
  for (const [row, path] of paths.entries()) byName.set(path.at(-1), byName.has(path.at(-1)) ? [] : [row]);
  for (const entry of entries.filter(({ learned }) => learned !== "added")) {
    const trained = new Set(
      [byPath.get(pathKey(entry, entries)) ?? [], ...wordsOf(entry).map((word) => byName.get(word) ?? [])].flat(),
    );
    if (trained.size > 0) entry.trained = [...trained];
  }
}

/** Declared links, and for an entry with none, the nearest entry that the built-in hierarchy puts above it. */
export function hierarchyOf({ entries }: Vocabulary, base: BuiltIn): Hierarchy {
  const entryOfSense = new Map([...entries.entries()].reverse().map(([index, { sense }]) => [sense, index]));
  const parents = entries.map(({ parent }) => parent);
  const isBelow = (start: number, top: number) => {
    let entry = start;
    while (entry >= 0 && entry !== top) entry = parents[entry];
    return entry === top;
  };
  for (const [index, { parent, sense }] of entries.entries()) {
    if (parent >= 0 || sense >= base.concepts.length) continue;
    const above = [...base.hierarchy.ancestors(sense)].flatMap((ancestor) => entryOfSense.get(ancestor) ?? []);
    parents[index] = above.find((entry) => !isBelow(entry, index)) ?? -1;
  }
  return new Hierarchy(parents.map((parent) => (parent < 0 ? [] : [parent])));
}

function linkKey(name: string): string {
  return stemOf(keyOf(name));
}

class Builder {
  readonly entries: Entry[] = [];
  readonly phrases: string[][] = [];
  /** Built-in concepts by their names and aliases: exactly, and then without a plural ending. */
  readonly #concepts = new Map<string, number>();
  readonly #stems = new Map<string, number>();
  readonly #entryAt = new Map<string, number>();
  readonly #ids = new Set<string>();

  constructor(
    private readonly base: BuiltIn,
    private readonly names: Naming[],
  ) {
    for (const [concept, { name, aliases }] of names.entries()) {
      for (const word of [name, ...aliases]) {
        this.#concepts.set(keyOf(word), concept);
        this.#stems.set(linkKey(word), concept);
      }
    }
  }

  addBuiltIn(intimate: boolean): void {
    for (const [sense, { id, flags }] of this.base.concepts.entries()) {
      const blocked = flags.includes("intimate") && !intimate;
      const { name, aliases } = this.names[sense];
      const parent = this.base.hierarchy.parents[sense][0] ?? -1;
      this.#push({
        id,
        name,
        aliases: [...aliases],
        parent,
        sense,
        blocked,
        builtIn: true,
        sayable: !blocked && !flags.includes("heading"),
      });
    }
  }

  /** With `extending`, a path may start at any entry that is already there, not only at a root. */
  add(keywords: Keyword[], extending = false): void {
    const existing = extending ? [...this.entries.entries()] : [];
    const known = new Map([
      ...existing.map(([index, { id }]) => [keyOf(id), index] as const),
      ...existing.flatMap(([index, entry]) => wordsOf(entry).map((word) => [word, index] as const)),
    ]);
    const roots = new Set(keywords.map(({ path }) => path[0]));
    const prompts = new Map<number, string[]>();
    const first = this.entries.length;
    for (const { path, aliases, headings, prompts: own } of keywords) {
      let index = -1;
      for (const [depth, name] of path.entries()) {
        const found =
          this.#entryAt.get(`${index}|${keyOf(name)}`) ?? (depth === 0 ? known.get(keyOf(name)) : undefined);
        const id = this.#ids.has(name) || roots.has(name) ? path.slice(0, depth + 1).join("|") : name;
        const sayable = !headings.includes(path.length - 1 - depth);
        index = found ?? this.#push({ id, name, aliases: [], parent: index, sense: -1, sayable, blocked: false });
      }
      const entry = this.entries[index];
      for (const alias of aliases) entry.aliases.push(alias);
      Object.assign(entry, { sayable: !headings.includes(0), blocked: false });
      if (own.length > 0) prompts.set(index, own);
    }
    for (const entry of this.entries) entry.aliases = [...new Set(entry.aliases)];
    this.#giveSenses(first, prompts);
  }

  /** Finds a probe's entry, or adds it with an empty phrase. The names above it are headings until they have probes. */
  place({ path, effect, entry, root }: Placing, row: number): void {
    const withId = (id?: string) =>
      id !== undefined && this.#ids.has(id) ? this.entries.findIndex((each) => each.id === id) : -1;
    let index = withId(entry ?? root);
    for (let depth = Number(index >= 0); entry === undefined && depth < path.length; depth++) {
      const [name, id] = [path[depth], path.slice(0, depth + 1).join("|")];
      const added = { id, name, aliases: [], parent: index, sayable: false, blocked: false, learned: "added" as const };
      const found = this.#entryAt.get(`${index}|${keyOf(name)}`) ?? withId(id);
      index =
        found >= 0 ? found : this.#push({ ...added, sense: this.base.concepts.length + this.phrases.push([]) - 1 });
    }
    const word = this.entries[index];
    if (!word) return;
    word.probes = [...(word.probes ?? []), row];
    if (word.learned === "added") word.sayable = true;
    else if (effect === "give") word.learned = "known";
  }

  block(keywords: Keyword[]): void {
    // In a hierarchy of blocked words, the levels above only say where a word is.
    const above = new Set(keywords.map(({ path }) => keyOf(path.slice(0, -1).join("|"))));
    const names = keywords
      .filter(({ path }) => !above.has(keyOf(path.join("|"))))
      .map(({ path }) => path[path.length - 1]);
    const keys = new Set(names.map(keyOf));
    const ids = new Map(this.base.concepts.map(({ id }, concept) => [keyOf(id), concept]));
    const senses = new Set(names.map((name) => this.#conceptNamed(name) ?? ids.get(keyOf(name))));
    const isNamed = (entry: Entry) =>
      senses.has(entry.sense) ||
      wordsOf(entry).some((word) => keys.has(word)) ||
      [...this.base.hierarchy.ancestors(entry.sense)].some((sense) => senses.has(sense));
    const named = keywords.length > 0 ? this.entries.map(isNamed) : [];
    for (const [index, entry] of this.entries.entries()) {
      for (let at = index; at >= 0; at = this.entries[at].parent) {
        if (named[at]) Object.assign(entry, { sayable: false, blocked: true });
      }
    }
  }

  #giveSenses(first: number, prompts: Map<number, string[]>): void {
    const uses = new Map<string, number>();
    for (const { name } of this.entries.slice(first)) uses.set(keyOf(name), (uses.get(keyOf(name)) ?? 0) + 1);
    for (let index = first; index < this.entries.length; index++) {
      const entry = this.entries[index];
      const isHomonym = this.base.homonyms.has(keyOf(entry.name)) || this.base.homonyms.has(linkKey(entry.name));
      const concept = prompts.has(index) || isHomonym ? undefined : this.#conceptNamed(entry.name);
      // A name with several senses takes its sense from its parent: "bat (animals)".
      const isUnclear = entry.parent >= 0 && (isHomonym || (uses.get(keyOf(entry.name)) ?? 0) > 1);
      const phrase = isUnclear ? `${entry.name} (${this.entries[entry.parent].name})` : entry.name;
      entry.sense = concept ?? this.base.concepts.length + this.phrases.push(prompts.get(index) ?? [phrase]) - 1;
    }
  }

  #conceptNamed(name: string): number | undefined {
    return this.#concepts.get(keyOf(name)) ?? this.#stems.get(linkKey(name));
  }

  #push(entry: Entry): number {
    if (this.entries.length === MAX_KEYWORDS)
      throw new FewtagsError("INVALID_VOCABULARY", `there are more than ${MAX_KEYWORDS} tags, which is the limit`);
    const index = this.entries.push(entry) - 1;
    this.#entryAt.set(`${entry.parent}|${keyOf(entry.name)}`, index);
    this.#ids.add(entry.id);
    return index;
  }
}

function wordsOf({ name, aliases }: Naming): string[] {
  return [name, ...aliases].map(keyOf);
}

/** Finds entries by id, else by path, else by name or by the last part of a path; -1 for a word that is not there. */
export function entryNamed({ entries }: Vocabulary): (word: string) => number {
  const byId = new Map(entries.map(({ id }, index) => [id, index]));
  let byPath: Map<string, number> | undefined;
  const byName = new Map(entries.map(({ name }, index) => [keyOf(name), index]));
  return (word) => {
    const path = pathOf(word);
    const keys = path.map(keyOf);
    if (path.length > 1) byPath ??= new Map(entries.map((entry, index) => [pathKey(entry, entries), index]));
    return byId.get(path.join("|")) ?? byPath?.get(keys.join("|")) ?? byName.get(keys.at(-1) ?? "") ?? -1;
  };
}
