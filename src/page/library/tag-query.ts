import type { TagNode } from "../../server/schemas/index.js";

type Placed = Pick<TagNode, "path">;

/** Anything but a plain word is quoted, lest it be read as an operator or as several tags. */
function termFor(name: string): string {
  return /^(?!(and|or|not)$)[\p{L}\p{N}-]+$/iu.test(name) ? name : `"${name.replace(/["“”„]/g, "$&$&")}"`;
}

/** Gives the search for each of `tags`. A name that occurs in two places comes with the levels above it. */
export function queriesFor(tags: readonly Placed[]): (tag: Placed) => string {
  const nameOf = ({ path }: Placed) => path[path.length - 1].toLowerCase();
  const [seen, shared] = [new Set<string>(), new Set<string>()];
  for (const name of tags.map(nameOf)) (seen.has(name) ? shared : seen).add(name);
  return (tag) => (shared.has(nameOf(tag)) ? tag.path : tag.path.slice(-1)).map(termFor).join(" and ");
}
