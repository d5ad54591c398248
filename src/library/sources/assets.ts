import { FewtagsError } from "../../base/errors.js";
import { cleanName, keyOf } from "../../tagger/vocabulary/words.js";
import type { Catalogue } from "../catalogue/catalogue.js";
import type { Written } from "../catalogue/journal.js";
import type { CataloguedPhoto } from "../catalogue/records.js";
import type { Source } from "../catalogue/sources.js";
import { isInternal } from "../keywords/read/union.js";
import { DEFAULT_ROOT } from "../keywords/record/record.js";

/** The kind of a source that is an Immich account, and of the journal's entries for its assets. */
export const IMMICH = "immich";

export function isAddress(path: string): boolean {
  return /^https?:\/\//i.test(path);
}

export function refuseAddress(path: string): string {
  if (!isAddress(path)) return path;
  throw new FewtagsError("INVALID_OPTION", "a server is no folder; use fewtags immich --url URL, or with --undo");
}

/** The server that an address names, or with a `prefix` the asset whose page it is, in the timeline or an album. */
export function findAssets<State>(
  catalogue: Catalogue,
  address: string,
): { source: Source<State>; prefix: string } | undefined {
  if (!URL.canParse(address)) return undefined;
  const { origin, pathname } = new URL(address);
  const whole = origin + pathname.replace(/\/+$/, "");
  // Of two servers on one host, the one with the longer path comes first.
  for (const source of catalogue.sources.list<State>(IMMICH).reverse()) {
    if (!whole.startsWith(source.location)) continue;
    const rest = /^(?:\/api|\/photos|(?:\/.*)?\/photos\/([^/]+))?$/.exec(whole.slice(source.location.length));
    if (rest) return { source, prefix: rest[1] ?? "" };
  }
  return undefined;
}

/** Every root keyword that is or was ours, by `keyOf`. */
export function rootsOf(catalogue: Catalogue, more: readonly string[] = []): Set<string> {
  return new Set([DEFAULT_ROOT, ...catalogue.journal.roots(), ...more].map(keyOf));
}

/** Those of an asset's tags that are neither under a root of ours nor in its journal, as paths from the top down. */
export function ownersAmong(tags: readonly string[], ours: readonly Written[], roots: ReadonlySet<string>): string[][] {
  const written = new Set(ours.map(({ path }) => path.join("/")));
  return tags
    .filter((value) => !written.has(value))
    .map((value) => value.split("/").map(cleanName).filter(Boolean))
    .filter((path) => path.length > 0 && !roots.has(keyOf(path[0])) && !isInternal(path));
}

/** Gives the owner's tags on assets as of the last run, and throws for one that no run has read. */
export function assetKeywords(catalogue: Catalogue) {
  const roots = rootsOf(catalogue);
  return async ({ id, key, path }: CataloguedPhoto): Promise<string[][]> => {
    const sighting = catalogue.sightings.get(id);
    if (!sighting) throw new FewtagsError("FILE_NOT_FOUND", `the tags of ${path} have not been read yet`);
    const ours = catalogue.journal.at(IMMICH, key).flatMap(({ record }) => record.keywords);
    return ownersAmong(sighting.tags, ours, roots);
  };
}
