import type { Catalogue } from "../library/catalogue/catalogue.js";
import type { Additions, Entry, Written } from "../library/catalogue/journal.js";
import { IMMICH, ownersAmong } from "../library/sources/assets.js";
import { keyOf } from "../tagger/vocabulary/words.js";

export interface AssetTag extends Written {
  /**
   * `adding` and `removing` are saved before the request, and `added` and `removed` when Immich has said so; reading
   * the asset settles all four. A `doubtful` tag may be the owner's, so it is neither removed nor learned from.
   * A `withdrawn` one is also `gone`, and is kept in case Immich brings it back from an older sidecar.
   */
  state?: "adding" | "added" | "removing" | "removed" | "doubtful" | "withdrawn";
  /** When it was found `withdrawn`, by our clock, and the asset's `updatedAt` then. */
  left?: { at: string; updatedAt: string };
  /** It has come back once. */
  returned?: boolean;
}

/** The journal's record of one asset. Its place is the asset's id, which outlives a change of address. */
export interface AssetRecord extends Additions {
  account: string;
  keywords: AssetTag[];
  /** When the asset was last asked for, by our clock. */
  seenAt?: string;
}

export const tagValue = ({ path }: Pick<Written, "path">) => path.join("/");

const isUnsettled = ({ state }: AssetTag) => state !== undefined && state !== "doubtful" && state !== "withdrawn";

export const isWithdrawn = ({ state }: AssetTag) => state === "withdrawn";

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
