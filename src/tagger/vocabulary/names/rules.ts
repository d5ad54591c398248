import { groupBy } from "../../../base/groups.js";
import type { Clues } from "./clues.js";
import type { CommonWords } from "./common-words.js";
import type { Branch, NameLists } from "./lists.js";

/** Why a keyword is not guessed from a photo's appearance. docs/vocabulary.md explains each. */
export type Waiting = "name" | "namesake" | "event" | "workflow" | "group" | "below-name" | "likely-name" | "asked";

/** One level of a keyword's path. */
export interface Node extends Clues {
  name: string;
  /** The keys of its path. */
  path: string[];
  parent?: Node;
  /** The kind of branch that it is in: that of the nearest level above it which has one. */
  within?: Branch;
  isHeading: boolean;
  /** The owner has said what to look for. */
  isAsked: boolean;
}

/** What the rest of a list says of one keyword. */
interface Habits {
  /** Its owner writes names in lower case, so that lower case shows nothing. */
  hasLowerCaseNames: boolean;
  hasCapitals: boolean;
  /** Its ordinary words are in lower case, so that a capital marks a name. */
  marksNames: boolean;
  /** For a parent, the root of the built-in hierarchy that most of its keywords are under, if none of them is a name. */
  themes: Map<Node | undefined, string>;
}

/** The concepts that are no names in a branch: `People|Child`, `Pets|Cat`, `Places|Beach`. */
const PEOPLE = ["person", "body feature", "clothing", "accessory", "activity", "sport", "event", "kind of picture"];
const PETS = ["dog", "cat", "horse", "rabbit", "rodent", "ferret", "donkey", "livestock", "bird", "fish", "reptile"];
const PLACES = ["place", "landscape", "landform", "water", "building", "structure", "room"];
const FITTING: Record<Branch, string[]> = {
  people: [...PEOPLE, "dog", "cat"],
  pets: [...PETS, "activity", "sport", "kind of picture", "animal supplies"],
  places: PLACES,
  events: [...PLACES, "event", "activity", "sport"],
};
/** The kinds of pet whose own branch holds their breeds and young. */
const SPECIES = ["dog", "cat", "horse", "rabbit", "rodent"];
const NICKNAMES = ["animal", "plant", "food", "drink"];
const THINGS = [...NICKNAMES, "fungus", "landscape", "landform", "garden", "sky", "weather", "natural light"];

/** What each circumstance adds to the log-odds that a keyword is a name. Chosen on bench/keyword-lists/development.txt. */
const ODDS = {
  /** It is better to hold a word back than to put a name on a stranger. */
  caution: 0.5,
  within: { people: 2, pets: 4, places: 1.5, events: 1 },
  holdsName: 2,
  alsoName: 2,
  species: -2,
  belowThing: -1.5,
  capital: 2,
  lowerCase: { amongCapitals: -2, throughout: -1 },
};
/** The fewest keywords that give their siblings a theme. */
const MIN_THEME = 3;

export function habitsOf(nodes: readonly Node[], { common }: NameLists): Habits {
  const hasLowerCaseNames = nodes.some(({ kind, isLowerCase }) => kind === "name" && isLowerCase);
  const ordinary = nodes.filter(({ kind }) => kind === "common");
  const inLowerCase = ordinary.filter(({ isLowerCase }) => isLowerCase).length;
  const families = groupBy(nodes, ({ parent }) => parent);
  const themes: Habits["themes"] = new Map();
  for (const [parent, family] of families) {
    if (family.some(({ kind }) => kind === "name")) continue;
    const counts = new Map<string, number>();
    const roots = family.flatMap(({ kind, concept }) =>
      kind === "common" && concept !== undefined ? [common.rootOf(concept)] : [],
    );
    for (const root of roots) counts.set(root, (counts.get(root) ?? 0) + 1);
    for (const [root, count] of counts) if (count >= MIN_THEME && count > 0.75 * roots.length) themes.set(parent, root);
  }
  const hasCapitals = nodes.some(({ name }) => /\p{Lu}/u.test(name));
  return {
    hasLowerCaseNames,
    hasCapitals,
    marksNames: !hasLowerCaseNames && inLowerCase > 0.75 * ordinary.length,
    themes,
  };
}

/** Why a keyword waits; or nothing for an ordinary word; or for an ambiguous one, the log-odds to add to the model's. */
export function verdictOn(node: Node, habits: Habits, lists: NameLists): Waiting | number | undefined {
  const { common, cues, names } = lists;
  const { key, kind, concept, within, parent } = node;
  // Wherever the built-in vocabulary has it, it is the concept: `Flowers|Rose`, `Dogs|Chihuahua`.
  const above = parent?.concept;
  const isInPlace = concept !== undefined && above !== undefined && common.base.hierarchy.ancestors(concept).has(above);
  if (kind === "namesake") return isThing(node, isInPlace, habits, common) ? undefined : kind;
  if (isInPlace && (!within || kind === "group")) return undefined;
  if (kind && kind !== "common") return kind;
  if (parent && cues.countries.has(parent.key) && !node.branch) return "name";
  const isAlsoName = names[within === "places" || within === "events" ? "also-places" : "also-people"].has(key);
  if (kind === "common") {
    if (within && isMisfit(node, isAlsoName, common)) return "namesake";
    if (!within || node.branch || node.isSubject || common.isKindOf(concept, FITTING[within])) return undefined;
    const isNickname = within === "pets" || (within === "people" && common.isKindOf(concept, NICKNAMES));
    return isAlsoName || isNickname ? "namesake" : undefined;
  }
  if (within && isAlsoName) return "namesake";
  const terms = [
    ODDS.caution,
    within ? ODDS.within[within] : isBelowThings(node, common) && ODDS.belowThing,
    isAlsoName && ODDS.alsoName,
    node.isSpecies ? ODDS.species : node.holdsName && ODDS.holdsName,
    node.isLowerCase
      ? !habits.hasLowerCaseNames && ODDS.lowerCase[habits.hasCapitals ? "amongCapitals" : "throughout"]
      : habits.marksNames && ODDS.capital,
  ];
  return terms.reduce<number>((sum, term) => sum + Number(term), 0);
}

/** Whether a word that would fit its branch does not fit its parent: `Cats|Mouse` is a cat, `Freunde|Koch` no cook. */
function isMisfit({ branch, concept, parent, within }: Node, isAlsoName: boolean, common: CommonWords): boolean {
  if (within === "people")
    return isAlsoName && !branch && parent?.kind === "group" && common.isKindOf(concept, ["person"]);
  const species = SPECIES.filter((id) => common.isKindOf(parent?.concept, [id]));
  return species.length > 0 && common.isKindOf(concept, ["animal"]) && !common.isKindOf(concept, species);
}

/** Whether it is in a branch of species, foods or the like. Right below Animals, people put their own too. */
function isBelowThings({ parent }: Node, common: CommonWords): boolean {
  if (common.idOf(parent?.concept) === "animal") return false;
  for (let above = parent; above; above = above.parent)
    if (above.isSubject || common.isKindOf(above.concept, THINGS)) return true;
  return false;
}

/** Whether a word like Daisy means the thing. With nothing to show that it does, it is a name. */
function isThing(node: Node, isInPlace: boolean, habits: Habits, common: CommonWords): boolean {
  const { concept, parent, within } = node;
  if (within) return isInPlace && node.isLowerCase && !habits.hasLowerCaseNames;
  if (isInPlace) return true;
  if (node.isLowerCase && !habits.hasLowerCaseNames && (habits.hasCapitals || common.isNamed(node.key))) return true;
  if (concept === undefined) return isBelowThings(node, common);
  // Cows|Daisy is a cow.
  if (common.isKindOf(parent?.concept, ["animal"])) return common.isKindOf(concept, ["animal"]);
  return isBelowThings(node, common) || habits.themes.get(parent) === common.rootOf(concept);
}
