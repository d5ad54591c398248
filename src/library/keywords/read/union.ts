import type { Field, Lists, Metadata } from "../../../base/exif/metadata.js";
import { groupBy } from "../../../base/groups.js";
import type { Written } from "../../catalogue/journal.js";
import { DEFAULT_ROOT, SEPARATORS, valueIn } from "../record/record.js";

/** The owner's keywords in one file. */
export interface KeywordSource {
  lists: Lists;
  /** The whole file, for its other keyword fields, and the keywords that we wrote to it. */
  metadata?: Metadata;
  ours?: readonly Written[];
}

const IPTC_BYTES = 64;

export function fitsIptc(word: string): boolean {
  return Buffer.byteLength(word) <= IPTC_BYTES;
}

export function isInternal(path: readonly string[]): boolean {
  return path[0] === "darktable" && path.length > 1;
}

/** In TagsList, Immich writes a keyword's own slash as a bar, and digiKam as a backslash. */
function slashed(value: string): string {
  return value.replace(/[|\\]/g, "/");
}

function bySlashed(values: readonly string[]): Map<string, string[]> {
  return groupBy(new Set(values), slashed);
}

/** Without ours, which an application may have repeated there, and left behind after they were withdrawn. */
function otherPathsIn({ metadata, ours = [] }: KeywordSource): string[][] {
  const roots = new Set([DEFAULT_ROOT, ...ours.flatMap(({ path, rooted }) => (rooted ? path[0] : []))]);
  const written = new Set(ours.map(({ path }) => path.join("|")));
  return (metadata?.others.paths ?? [])
    .map((path) => path.filter((level) => level.trim()))
    .filter((path) => path.length > 0 && !roots.has(path[0]) && !written.has(path.join("|")));
}

/** The keywords of several fields and files together, each spelled as it was found. */
export class KeywordUnion {
  /** Those of the hierarchical fields, and then the flat words that are no level of them. */
  readonly paths: string[][];
  readonly #words: string[];
  /** How TagsList spells each path, by `slashed`: in the owner's entries, and in those and our copies. */
  readonly #spellings: Record<"theirs" | "all", Map<string, string[]>>;

  constructor(holdings: readonly KeywordSource[]) {
    const all = (field: Field) =>
      [...new Set(holdings.flatMap(({ lists }) => lists[field] ?? []))].filter((value) => value.trim());
    const nested = all("hierarchy").map((value) => value.split("|"));
    const words = new Set(all("subject"));
    const others = holdings.flatMap(otherPathsIn);
    const known = [
      ...words,
      ...nested.flat(),
      ...others.flat(),
      ...all("tagsList").flatMap((value) => value.split("/")),
    ];
    const long = known.filter((word) => !fitsIptc(word));
    // A cut at 64 bytes may fall up to three bytes into a character.
    const isCut = (word: string) =>
      Buffer.byteLength(word) >= IPTC_BYTES - 3 && long.some((whole) => whole !== word && whole.startsWith(word));
    for (const word of all("iptc")) if (!isCut(word)) words.add(word);
    for (const { metadata, ours = [] } of holdings)
      for (const text of metadata?.others.texts ?? []) {
        const isWhole = words.has(text) || known.includes(text);
        for (const word of text.split(isWhole || text.includes(";") ? ";" : ","))
          if (word.trim() && !words.has(word) && !ours.some(({ path }) => path.at(-1) === word.trim()))
            words.add(word.trim());
      }
    // A field that divides levels by slashes cannot tell AC/DC from a path, but the others can.
    const seen = new Set([...words, ...nested.map((path) => path.join("/"))].map(slashed));
    const listed = all("tagsList").map((value) => value.split("/").map((level) => level.replaceAll("|", "/")));
    const isSure = (path: string[]) => path.some((level) => level.includes("/"));
    for (const path of [...others.filter(isSure), ...listed, ...others]) {
      if (!seen.has(slashed(path.join("/")))) nested.push(path);
      seen.add(slashed(path.join("/")));
    }
    const levels = new Set([...nested.flat(), ...nested.map((path) => path.join("|"))]);
    this.paths = [...nested, ...[...words].filter((word) => !levels.has(word)).map((word) => [word])];
    this.#words = [...words];
    this.#spellings = {
      theirs: bySlashed(all("tagsList")),
      all: bySlashed(holdings.flatMap(({ metadata }) => metadata?.lists.tagsList ?? [])),
    };
  }

  /**
   * What a field must hold to hide none of them. In TagsList, `slash` stands for a slash inside a keyword that is not
   * there yet. Without `slash`, each is given in every way that it has been copied.
   */
  valuesIn(field: Field, slash?: string): string[] {
    const isFlat = !(field in SEPARATORS);
    const values = this.paths
      .filter((path) => !(isFlat && isInternal(path)))
      .flatMap((path) => (field === "tagsList" ? this.#spelled(path, slash) : valueIn(field, path)));
    return [...new Set([...(isFlat ? this.#words : []), ...values])].filter((value) => value.trim());
  }

  /** Our copies in TagsList that split a keyword at its slash, as release 0.1 made them. */
  misspelled(): string[] {
    const right = new Set(this.valuesIn("tagsList", "|"));
    return this.paths.map((path) => path.join("/")).filter((value) => !right.has(value));
  }

  #spelled(path: string[], slash?: string): string[] {
    const key = slashed(path.join("/"));
    const [theirs, all] = [this.#spellings.theirs.get(key), this.#spellings.all.get(key)];
    if (all && !slash) return all;
    const copy = all?.find((value) => value.split("/").length === path.length);
    return theirs ?? [copy ?? path.map((level) => level.replaceAll("/", slash ?? "\\")).join("/")];
  }
}
