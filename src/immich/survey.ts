import type { Sighting } from "../library/catalogue/sightings.js";
import { keyOf } from "../tagger/vocabulary/words.js";
import type { Api } from "./api.js";
import { type Filter, forEach, listAssets } from "./listing.js";
import type { TagTree } from "./tag-tree.js";

/**
 * The assets whose tags may no longer be as they were last seen. Tagging need not move an asset's `updatedAt`, and
 * lists of assets leave out their tags, so this lists each tag's assets: a request for a thousand, not for each.
 */
export async function findRetagged(
  api: Api,
  tree: TagTree,
  sightings: ReadonlyMap<string, Sighting>,
  roots: ReadonlySet<string>,
  filter: Filter & { visibilities: readonly string[] },
): Promise<Set<string>> {
  const inUse = new Set([...sightings.values()].flatMap(({ tags }) => tags));
  const watched = new Set(tree.values().filter((value) => inUse.has(value) || !roots.has(keyOf(value.split("/")[0]))));
  if (sightings.size <= watched.size * filter.visibilities.length) return new Set(sightings.keys());

  // Each asset's watched tags are crossed off as their lists name it. One that a list leaves out is then read.
  const awaited = new Map<string, Set<string>>();
  const changed = new Set<string>();
  for (const [id, { tags }] of sightings) {
    awaited.set(id, new Set(tags.flatMap(withParents).filter((value) => watched.has(value))));
    if (tags.some((value) => !watched.has(value))) changed.add(id);
  }
  await forEach(watched, async (value) => {
    for await (const { id } of listAssets(api, { ...filter, tagIds: [String(tree.idOf(value))], onMissed() {} }))
      if (awaited.get(id)?.delete(value) === false) changed.add(id);
  });
  for (const [id, values] of awaited) if (values.size > 0) changed.add(id);
  return changed;
}

function withParents(value: string): string[] {
  return value.split("/").map((_, depth, path) => path.slice(0, depth + 1).join("/"));
}
