import type { Field, Lists } from "../exif/metadata.js";
import { SEPARATORS, valueIn } from "./record.js";

/** The owner's keywords in one file. */
export interface Holding {
  lists: Lists;
  windows?: string;
}

const IPTC_BYTES = 64;

export function fitsIptc(word: string): boolean {
  return Buffer.byteLength(word) <= IPTC_BYTES;
}

export function isInternal(path: readonly string[]): boolean {
  return path[0] === "darktable" && path.length > 1;
}

/** The keywords of several fields and files together, each spelled as it was found. */
export class Union {
  /** Those of the hierarchical fields, and then the flat words that are no level of them. */
  readonly paths: string[][];
  readonly #words: string[];

  constructor(holdings: readonly Holding[]) {
    const all = (field: Field) =>
      [...new Set(holdings.flatMap(({ lists }) => lists[field] ?? []))].filter((value) => value.trim());
    const nested = all("hierarchy").map((value) => value.split("|"));
    const words = new Set(all("subject"));
    const known = [...words, ...nested.flat(), ...all("tagsList").flatMap((value) => value.split("/"))];
    const long = known.filter((word) => !fitsIptc(word));
    // A cut at 64 bytes may fall up to three bytes into a character.
    const isCut = (word: string) =>
      Buffer.byteLength(word) >= IPTC_BYTES - 3 && long.some((whole) => whole !== word && whole.startsWith(word));
    for (const word of all("iptc")) if (!isCut(word)) words.add(word);
    for (const { windows = "" } of holdings) {
      const isWhole = words.has(windows) || known.includes(windows);
      for (const word of windows.split(isWhole || windows.includes(";") ? ";" : ","))
        if (word.trim() && !words.has(word)) words.add(word.trim());
    }
    // TagsList cannot tell AC/DC from a path, but the other fields can.
    const slashed = new Set([...words, ...nested.map((path) => path.join("/"))]);
    for (const value of all("tagsList")) if (!slashed.has(value)) nested.push(value.split("/"));
    const levels = new Set([...nested.flat(), ...nested.map((path) => path.join("|"))]);
    this.paths = [...nested, ...[...words].filter((word) => !levels.has(word)).map((word) => [word])];
    this.#words = [...words];
  }

  /** What a field must hold to hide none of them. */
  valuesIn(field: Field): string[] {
    const isFlat = !(field in SEPARATORS);
    const values = this.paths.filter((path) => !(isFlat && isInternal(path))).map((path) => valueIn(field, path));
    return [...new Set([...(isFlat ? this.#words : []), ...values])].filter((value) => value.trim());
  }
}
