import { type BuiltIn, builtIn, languagesIn, namesIn } from "../built-in.js";
import { keyOf, stemOf } from "../words.js";

const GERMAN_PLURALS = ["e", "en", "n", "er", ""];

/** The built-in concepts by their names in every shipped language, since a list need not say which it is in. */
export class CommonWords {
  readonly #named = new Map<string, number>();
  readonly #plurals = new Map<string, number>();

  constructor(readonly base: BuiltIn) {}

  /** A word that an earlier language has keeps that meaning. */
  add(word: string, concept: number, language: string): void {
    const key = keyOf(word);
    if (!this.#named.has(key)) this.#named.set(key, concept);
    if (language !== "de") return;
    const withUmlaut = key.replace(/([aou])(?=u?[^aeiouäöü]+(e[lnr])?$)/, "$1\u0308").normalize("NFC");
    for (const stem of [key, withUmlaut])
      for (const ending of GERMAN_PLURALS) this.#plurals.set(stem + ending, concept);
  }

  /** Whether it is a concept's name or alias as it stands, or a homonym. */
  isNamed(key: string): boolean {
    return this.#named.has(key) || this.base.homonyms.has(key);
  }

  /** The concept that a key names, in the singular or the plural. */
  conceptOf(key: string): number | undefined {
    return this.#named.get(key) ?? this.#named.get(stemOf(key)) ?? this.#plurals.get(key);
  }

  /** Whether a concept is one of those with these ids, or a kind of one. */
  isKindOf(concept: number | undefined, ids: readonly string[]): boolean {
    if (concept === undefined) return false;
    return [concept, ...this.base.hierarchy.ancestors(concept)].some((each) =>
      ids.includes(this.base.concepts[each].id),
    );
  }

  /** Empty for no concept. */
  idOf(concept: number | undefined): string {
    return this.base.concepts[concept ?? -1]?.id ?? "";
  }

  /** The id at the top of a concept's hierarchy. */
  rootOf(concept: number): string {
    return this.base.concepts[[...this.base.hierarchy.ancestors(concept)].at(-1) ?? concept].id;
  }
}

let shipped: Promise<CommonWords> | undefined;

export function commonWords(): Promise<CommonWords> {
  shipped ??= builtIn().then(async (base) => {
    const words = new CommonWords(base);
    for (const language of new Set(["en", ...(await languagesIn(base.folder))])) {
      for (const [concept, { name, aliases }] of (await namesIn(base, language)).entries())
        for (const word of [name, ...aliases]) words.add(word, concept, language);
    }
    return words;
  });
  return shipped;
}
