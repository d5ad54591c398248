import type { OptionsOf } from "../../../base/options/option.js";
import type { WORD_OPTIONS } from "../../../base/options/options.js";
import { type Keyword, MAX_KEYWORDS, pathOf, tooManyTags } from "../keyword.js";
import { keyOf } from "../words.js";
import { cluesOf } from "./clues.js";
import { type NameLists, nameLists } from "./lists.js";
import { habitsOf, type Node, verdictOn, type Waiting } from "./rules.js";

/** For each text, the log-odds that it is a name and not an ordinary word. */
export type NameOdds = (texts: string[]) => Promise<number[]>;

type NameOptions = Pick<OptionsOf<typeof WORD_OPTIONS>, "guess" | "wait">;

/** What stands below a likely name waits with it only if the model alone is this sure, since a heading holds many. */
const SURE = 1;

export const pathKeyOf = (path: readonly string[]) => path.map(keyOf).join("|");

/**
 * The keywords of one list, and the levels above them, that must wait for examples, by `pathKeyOf`. `asked` are words
 * that the owner gave one by one. Without `oddsOf`, a word that no list knows is judged by its case and place alone.
 */
export async function findNames(
  keywords: readonly Keyword[],
  options: NameOptions,
  asked: readonly Keyword[] = [],
  oddsOf?: NameOdds,
): Promise<Map<string, Waiting>> {
  if (keywords.length === 0) return new Map();
  const lists = await nameLists();
  const nodes = nodesOf(keywords, asked, lists);
  const habits = habitsOf(nodes, lists);
  const overruled = overrulesOf(nodes, options);

  /** One pass down the list, with the model's `odds` for the ambiguous words. */
  const decide = (odds: ReadonlyMap<string, number>) => {
    const [waiting, ambiguous] = [new Map<string, Waiting>(), new Set<string>()];
    // What is below these waits with them: a beach under California would be written as in California.
    const naming = new Set<Node | undefined>();
    for (const node of nodes) {
      const isOpen = !overruled.has(node) && !node.isHeading && !node.isAsked;
      let verdict = isOpen ? verdictOn(node, habits, lists) : overruled.get(node) === "wait" ? "asked" : undefined;
      if (naming.has(node.parent) && !overruled.has(node)) {
        naming.add(node);
        if (isOpen && typeof verdict !== "string") verdict = "below-name";
      } else if (typeof verdict === "number") {
        ambiguous.add(node.name);
        const own = odds.get(node.name) ?? 0;
        if (own > SURE && own + verdict > 0 && (node.within || node.holdsName)) naming.add(node);
        verdict = own + verdict > 0 ? "likely-name" : undefined;
      } else if (verdict && verdict !== "group" && (verdict !== "namesake" || node.within)) naming.add(node);
      if (typeof verdict === "string" && !node.isHeading) waiting.set(node.path.join("|"), verdict);
    }
    return { waiting, ambiguous: [...ambiguous] };
  };
  const { waiting, ambiguous } = decide(new Map());
  if (!oddsOf || ambiguous.length === 0) return waiting;
  const odds = await oddsOf(ambiguous);
  return decide(new Map(ambiguous.map((name, at) => [name, odds[at]]))).waiting;
}

/** Each level once, parents first. */
function nodesOf(keywords: readonly Keyword[], asked: readonly Keyword[], lists: NameLists): Node[] {
  const nodes = new Map<string, Node>();
  for (const { path, headings, prompts } of keywords) {
    let parent: Node | undefined;
    for (const [depth, name] of path.entries()) {
      const keys = [...(parent?.path ?? []), keyOf(name)];
      const within = parent?.isSubject ? undefined : (parent?.branch ?? parent?.within);
      const place = { name, path: keys, parent, within, isHeading: headings.includes(path.length - 1 - depth) };
      parent = nodes.get(keys.join("|")) ?? { ...cluesOf(name, lists), ...place, isAsked: false };
      if (nodes.set(keys.join("|"), parent).size > MAX_KEYWORDS) throw tooManyTags();
    }
    if (parent)
      Object.assign(parent, { isHeading: headings.includes(0), isAsked: parent.isAsked || prompts.length > 0 });
  }
  for (const { path } of asked) Object.assign(nodes.get(pathKeyOf(path)) ?? {}, { isAsked: true });
  return [...nodes.values()];
}

/** The owner's word on a keyword is that on the nearest level of its path, and `wait` wins a tie. */
function overrulesOf(nodes: readonly Node[], { guess = [], wait = [] }: NameOptions): Map<Node, keyof NameOptions> {
  const [guessed, named] = [guess, wait].map((words) => new Set(words.map((word) => pathKeyOf(pathOf(word)))));
  const overruled = new Map<Node, keyof NameOptions>();
  for (const node of guess.length + wait.length > 0 ? nodes : []) {
    const endings = node.path.map((_, depth) => node.path.slice(depth).join("|"));
    const said = (isIn: (words: Set<string>) => boolean) =>
      isIn(named) ? "wait" : isIn(guessed) ? "guess" : undefined;
    const word =
      said((words) => endings.some((ending) => words.has(ending))) ??
      (node.parent ? overruled.get(node.parent) : said((words) => words.has("*")));
    if (word) overruled.set(node, word);
  }
  return overruled;
}
