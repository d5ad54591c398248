import { keyOf, stemOf } from "../words.js";
import { BRANCHES, type Branch, type NameLists } from "./lists.js";

/** What a keyword's spelling says of it, wherever it stands in its list. */
export interface Clues {
  key: string;
  /** The built-in concept that it names, in any shipped language. */
  concept?: number;
  /**
   * `name`: of a person, pet or place. `namesake`: a name as often as a thing, like Daisy. `event`: it holds a date.
   * `workflow`: a note to oneself. `group`: a heading that has no look, like Places. `common`: a known ordinary word.
   */
  kind?: "name" | "namesake" | "event" | "workflow" | "group" | "common";
  /** What the keywords below it are likely to name. */
  branch?: Branch;
  /** The keywords below it are things, as those below Nature are. */
  isSubject: boolean;
  /** Some of its words are a name, as in `Paris trip`. */
  holdsName: boolean;
  /** Its last word is a kind of wild animal, plant or food, whose names often hold a person's or a place's. */
  isSpecies: boolean;
  isLowerCase: boolean;
}

const PETS = ["dog", "puppy", "cat", "kitten", "horse", "pony", "rabbit", "hamster", "guinea pig"];
const DATE = /(?<![\p{N}.,])(1[89]|20)\d\d(?!\p{N})|\d+[./-]\d+[./-]\d+|(^| )['’]\d\d$/u;
const POSSESSIVE = /'s?$/;
const TO_DO = /^(to|needs?|zum?|noch|à|para) \p{L}+$/u;

export function cluesOf(name: string, lists: NameLists): Clues {
  const { common, cues } = lists;
  // People sort their keywords with marks and numbers: `_People`, `01 Places`.
  const key = keyOf(name).replace(/^[^\p{L}\p{N}]*(\d\d?[.):]? +(?=\p{L}))?|[^\p{L}\p{N}]+$/gu, "");
  const words = key.split(/[ ,&/+()]+/).filter(Boolean);
  const concept = common.conceptOf(key);
  const last = common.conceptOf(words.at(-1) ?? "");
  const isFullName =
    words.length === 2 &&
    (lists.names.people.has(words[0]) || cues.namesake.has(words[0])) &&
    lists.names["also-people"].has(words[1]);
  const isSpecies =
    words.length > 1 &&
    !isFullName &&
    common.isKindOf(last, ["animal", "plant", "fungus", "food"]) &&
    !common.isKindOf(last, PETS);
  const branch = branchOf(key, concept, lists);
  return {
    key,
    concept,
    kind: DATE.test(name) ? "event" : kindOf(key, words, isSpecies, branch, lists),
    branch,
    isSubject: cues.subjects.has(key),
    holdsName:
      isFullName ||
      words.some((word) => POSSESSIVE.test(word) || isProper(word, lists) || isProper(stemOf(word), lists)),
    isSpecies,
    isLowerCase: /^\P{L}*\p{Ll}/u.test(name) && name === name.toLowerCase(),
  };
}

function isProper(key: string, { names, cues }: NameLists): boolean {
  return (names.people.has(key) || names.places.has(key)) && !cues.ordinary.has(key) && !cues.namesake.has(key);
}

function kindOf(
  key: string,
  words: string[],
  isSpecies: boolean,
  branch: Branch | undefined,
  lists: NameLists,
): Clues["kind"] {
  const { common, cues, names } = lists;
  if (cues.relative.has(key)) return "name";
  if (cues.namesake.has(key)) return "namesake";
  if (cues.group.has(key)) return "group";
  if (cues.workflow.has(key) || TO_DO.test(key)) return "workflow";
  const concept = common.conceptOf(key);
  if (isProper(key, lists) || common.base.concepts[concept ?? -1]?.flags.includes("landmark")) return "name";
  if (common.isNamed(key) || concept !== undefined || cues.subjects.has(key) || cues.ordinary.has(key)) return "common";
  // `Our house` is one house, and yet `My photos|Dog` is any dog.
  if (withoutOwner(key) !== key || (branch && words.length > 1)) return "group";
  if (branch) return "common";
  if (isSpecies) return undefined;
  // A `Family Reunion` is one event, and a `Tour Bus` is a bus.
  if (cues.occasion.has(words.at(-1) ?? "") || (cues.occasion.has(words[0]) && /^(to|nach|bei|in|of)$/.test(words[1])))
    return "event";
  const bare = words.map((word) => word.replace(POSSESSIVE, ""));
  if (bare.some((word) => cues.relative.has(word) || cues.relative.has(word.replace(/(?<=.{3})s$/, "")))) return "name";
  const isOwner = (word: string, at: number) =>
    word !== words[at] && (names.people.has(word) || cues.namesake.has(word));
  return bare.some(isOwner) ? "name" : undefined;
}

function withoutOwner(key: string): string {
  return key.replace(/^(my|our|meine?|unsere?|mes|nos|mis) /, "");
}

function branchOf(key: string, concept: number | undefined, { common, cues }: NameLists): Branch | undefined {
  const parts = [key, ...withoutOwner(key).split(/ (?:and|und|et|y) | ?[&/,+] ?/)];
  const named = BRANCHES.find((branch) => parts.some((part) => cues[branch].has(part)));
  if (named && (parts.length === 2 || parts.slice(1).every((part) => BRANCHES.some((each) => cues[each].has(part)))))
    return named;
  if (PETS.includes(common.idOf(concept ?? common.conceptOf(withoutOwner(key))))) return "pets";
  return common.isKindOf(concept, ["child", "man", "woman"]) ? "people" : undefined;
}
