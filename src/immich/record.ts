import type { Catalogue } from "../catalogue/catalogue.js";
import type { Additions, Entry, Written } from "../catalogue/journal.js";
import type { Sighting } from "../catalogue/sightings.js";
import { IMMICH, ownersAmong } from "../library/assets.js";
import { keyOf } from "../vocabulary/words.js";

export interface AssetTag extends Written {
  /**
   * `adding` and `removing` are saved before the request, and `added` and `removed` when Immich has said so; reading
   * the asset settles all four. A `doubtful` tag may be the owner's, so it is neither removed nor learned from.
   */
  state?: "adding" | "added" | "removing" | "removed" | "doubtful";
}

/** The journal's record of one asset. Its place is the asset's id, which outlives a change of address. */
export interface AssetRecord extends Additions {
  account: string;
  keywords: AssetTag[];
}

export const tagValue = ({ path }: Pick<Written, "path">) => path.join("/");

export const isUnsettled = ({ state }: AssetTag) => state !== undefined && state !== "doubtful";

/** The catalogue's own entry comes before one that was restored for an older picture of the asset. */
export function entryOf({ journal }: Catalogue, id: string): Entry<AssetRecord> | undefined {
  const entries = journal.at<AssetRecord>(IMMICH, id);
  return entries.find(({ record }) => !record.restored) ?? entries.at(-1);
}

export function saveEntry({ journal }: Catalogue, entry: Omit<Entry<AssetRecord>, "kind">): void {
  const [first, ...others] = journal.at(IMMICH, entry.place);
  for (const other of others) journal.save({ ...other, record: { keywords: [] }, pending: undefined });
  const pending = entry.record.keywords.some(isUnsettled) ? {} : undefined;
  journal.save({ ...entry, id: first?.id, kind: IMMICH, pending });
}

/** Every level of the owner's tags, by `keyOf`. */
export function takenIn(tags: readonly string[], ours: readonly AssetTag[], roots: ReadonlySet<string>): Set<string> {
  return new Set(ownersAmong(tags, ours, roots).flat().map(keyOf));
}

export interface Circumstances {
  before?: Sighting;
  now: Sighting;
  /** We wrote to the asset moments ago. */
  isReadBack: boolean;
  /** Whether the account still has a tag, on any asset or none. */
  exists(value: string): boolean;
  roots: ReadonlySet<string>;
}

export interface Finding {
  keywords: AssetTag[];
  /** The owner took these off the asset. */
  rejected: AssetTag[];
  /** These have gone, and nothing shows who took them. They stay among the `keywords`, as `gone`. */
  missing: AssetTag[];
}

/** Settles a record by what the asset has now. A tag that is dropped from it without a rejection is written again. */
export function observe(record: Omit<AssetRecord, "account">, circumstances: Circumstances): Finding {
  const { before, now, isReadBack, exists, roots } = circumstances;
  const present = new Set(now.tags);
  const isThere = (keyword: AssetTag) => present.has(tagValue(keyword));
  const taken = takenIn(now.tags, record.keywords, roots);
  const expected = record.keywords.filter(
    ({ gone, state }) => !gone && state !== "adding" && state !== "removing" && state !== "removed",
  );
  const isBare = !expected.some(isThere);
  // When Immich reads an asset's metadata again, it replaces the tags with the file's, and that updates the asset.
  const mayBeImmich = before?.updatedAt !== now.updatedAt;
  const hasVanished = isReadBack && expected.some((keyword) => keyword.state === "added" && !isThere(keyword));

  const finding: Finding = { keywords: [], rejected: [], missing: [] };
  for (const keyword of record.keywords) {
    const { state, gone, ...plain } = keyword;
    if (isThere(keyword)) {
      // It was absent just before a request whose answer was lost. Nobody else would then have put it under our root.
      // Nor would anyone have put it back within moments of a request to take it off.
      const isLikely = state === "adding" ? keyword.rooted : state === "removing" && (keyword.rooted || isReadBack);
      const isOurs = !gone && (state === undefined || state === "added" || state === "removed" || isLikely);
      finding.keywords.push(isOurs ? plain : { ...plain, state: "doubtful" });
    } else if (gone) finding.keywords.push(keyword);
    else if (!expected.includes(keyword) || hasVanished) continue;
    // A restored record may have been undone since, and a tag that the owner has in their own way was not turned down.
    else if ((record.restored && isBare) || taken.has(keyOf(keyword.path[keyword.path.length - 1]))) continue;
    else if (record.restored || !exists(tagValue(keyword)) || (mayBeImmich && (isBare || state === "added"))) {
      finding.keywords.push({ ...plain, gone: true });
      finding.missing.push(keyword);
    } else finding.rejected.push(keyword);
  }
  return finding;
}
