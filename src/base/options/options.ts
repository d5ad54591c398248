import { inspect } from "node:util";
import { z } from "zod";
import { FewtagsError } from "../errors.js";

const text = (what: string) => z.string(what).min(1, what);
const flag = z.boolean("true or false");
const words = z.array(z.string("a list of words"), "a list of words");
const count = z.int("a whole number from 1 up").min(1, "a whole number from 1 up");
const share = "a number from 0 to 1";
const oneOf = <const Values extends string[]>(...values: Values) => z.enum(values, values.join(" or "));

/** Options that are fixed while a tagger is open. Each message completes "must be …". */
export const MACHINE_OPTIONS = {
  model: text("the path of a folder"),
  precision: oneOf("int8", "fp32"),
  quality: oneOf("fast", "balanced", "thorough"),
  device: oneOf("cpu", "auto", "cuda", "coreml", "directml", "webgpu"),
  threads: count,
  offline: flag,
  cacheDir: text("the path of a folder"),
};

/** Options that each call may change. */
export const CHOICE_OPTIONS = {
  limit: count,
  minConfidence: z.number(share).min(0, share).max(1, share),
  select: oneOf("diverse", "top", "sample"),
  seed: z.int("a whole number"),
  head: text("the path of a file"),
  scores: flag,
  tags: words,
  vocabulary: text("the path of a file"),
  add: words,
  addFile: text("the path of a file"),
  block: words,
  blockFile: text("the path of a file"),
  guess: words,
  wait: words,
  language: text("a language code"),
  intimate: flag,
};

export const CATALOGUE_OPTION = { catalogue: text("the path of a file") };

const globs = "a list of globs, each of at most 500 characters";
export const EXCLUDE_OPTION = { exclude: z.array(z.string(globs).min(1, globs).max(500, globs), globs) };
export const INCLUDE_OPTION = { include: EXCLUDE_OPTION.exclude };

const PATH_OPTIONS = ["model", "head", "cacheDir", "catalogue", "vocabulary", "addFile", "blockFile"];

export function namesFile(option: string, value: unknown): value is string {
  return typeof value === "string" && (PATH_OPTIONS.includes(option) || /\.txt$/i.test(value));
}

/**
 * Returns the options that have a value, or throws for the first that is unknown or wrong.
 * `nameOf` gives an option's name as its user wrote it.
 */
export function checkOptions<Options extends object>(
  options: Options,
  schemas: Record<string, z.ZodType>,
  nameOf = (option: string) => option,
): Options {
  const fail = (message: string) => new FewtagsError("INVALID_OPTION", message);
  if (typeof options !== "object" || options === null || Array.isArray(options)) {
    throw fail(`options must be an object, not ${shown(options)}`);
  }
  const given = Object.entries(options).filter(([, value]) => value !== undefined);
  for (const [option, value] of given) {
    if (!Object.hasOwn(schemas, option)) throw fail(`there is no option "${nameOf(option)}"`);
    const issue = schemas[option].safeParse(value).error?.issues[0];
    if (issue) throw fail(`${nameOf(option)} must be ${issue.message}, not ${shown(value)}`);
  }
  const checked = Object.fromEntries(given);
  if ("tags" in checked && "vocabulary" in checked)
    throw fail(`give ${nameOf("tags")} or ${nameOf("vocabulary")}, not both`);
  return checked as Options;
}

/** Lays checked options over defaults. Either way of giving words replaces both. */
export function overriding<Defaults extends object, Options extends object>(
  defaults: Defaults,
  options: Options,
): Defaults & Options {
  const replacesWords = "tags" in options || "vocabulary" in options;
  return { ...defaults, ...(replacesWords ? { tags: undefined, vocabulary: undefined } : {}), ...options };
}

function shown(value: unknown): string {
  return inspect(value, { depth: 1, maxArrayLength: 3, maxStringLength: 60, breakLength: Number.POSITIVE_INFINITY });
}
