import { FewtagsError } from "../../base/errors.js";
import { splitList } from "./words.js";

/** One entry of an owner's vocabulary. */
export interface Keyword {
  /** From its root down to its own name. */
  path: string[];
  aliases: string[];
  prompts: string[];
  /** The names on its path that only group others and are never given as tags, in steps up: 0 is its own. */
  headings: number[];
}

export const MAX_KEYWORDS = 50_000;
export const MAX_DEPTH = 32;
const MAX_NAME_LENGTH = 200;

export function vocabularyError(place: string, problem: string): FewtagsError {
  return new FewtagsError("INVALID_VOCABULARY", `${place}: ${problem}`);
}

export function tooManyTags(): FewtagsError {
  return new FewtagsError("INVALID_VOCABULARY", `there are more than ${MAX_KEYWORDS} tags, which is the limit`);
}

/** Splits `a|b|c` or `a > b > c`. */
export function pathOf(text: string): string[] {
  return splitList(text, /\|| > /);
}

/** Checks the limits on one entry. A name in [brackets] or after a ~ is a heading. `place` names it in errors. */
export function keywordAt(place: string, path: string[], details: Partial<Keyword> = {}): Keyword {
  if (path.length === 0) throw vocabularyError(place, "there is no keyword");
  if (path.length > MAX_DEPTH) throw vocabularyError(place, `nesting is over the limit of ${MAX_DEPTH} levels`);
  const { aliases = [], prompts = [], headings = [] } = details;
  for (const name of [...path, ...aliases, ...prompts]) {
    if (/[\uFFFD\p{Cc}]/u.test(name)) {
      throw vocabularyError(
        place,
        "this holds control characters or is not UTF-8 text; save the file as UTF-8, or as UTF-16 with a byte-order mark",
      );
    }
    if (name.length > MAX_NAME_LENGTH) {
      throw vocabularyError(place, `"${name.slice(0, 30)}…" is over the limit of ${MAX_NAME_LENGTH} characters`);
    }
  }
  const bare = path.map((name) => /^\[([^[\]]+)\]$/.exec(name)?.[1].trim() || name);
  const synonym = bare.find((name) => /^\{.+\}$/.test(name));
  if (synonym) throw vocabularyError(place, `the synonym ${synonym} must be indented below its keyword, in a list`);
  const marked = bare.flatMap((name, i) => (name !== path[i] || name.startsWith("~") ? [path.length - 1 - i] : []));
  return { path: bare, aliases, prompts, headings: [...new Set([...headings, ...marked])] };
}

/** Words given in an option, each perhaps an `a|b|c` path. */
export function keywordsOf(words: readonly string[], option: string): Keyword[] {
  return words.filter((word) => word.trim()).map((word) => keywordAt(option, pathOf(word)));
}
