import type { Catalogue } from "../library/catalogue/catalogue.js";
import type { Sighting } from "../library/catalogue/sightings.js";
import { keyOf } from "../tagger/vocabulary/words.js";
import { type AssetRecord, type AssetTag, isWithdrawn, tagValue, takenIn } from "./record.js";
import type { Target } from "./task.js";
import type { AssetFinding } from "./types.js";

/** Immich's queues are taken to be no longer than this. */
const LATEST_RETURN_MS = 86_400_000;

export interface AssetContext {
  before?: Sighting;
  now: Sighting;
  /** The time of `now`, by our clock. */
  at: string;
  /** We wrote to the asset moments ago. */
  isReadBack: boolean;
  /** Whether the account still has a tag, on any asset or none. */
  exists(value: string): boolean;
  roots: ReadonlySet<string>;
}

/** The lists are those of an `AssetFinding`. */
export type Observation = Record<"keywords" | "rejected" | "lost" | "missing" | "returned", AssetTag[]>;

/** Settles a record by what the asset has now. A tag that is dropped from it without a rejection is written again. */
export function observe(record: Omit<AssetRecord, "account">, context: AssetContext): Observation {
  const { before, now, at, isReadBack, exists, roots } = context;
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

  const found: Observation = { keywords: [], rejected: [], lost: [], missing: [], returned: [] };
  for (const keyword of record.keywords) {
    const { state, gone, left: _, ...plain } = keyword;
    const withdrawn: AssetTag = { ...plain, gone: true, state: "withdrawn", left: { at, updatedAt: now.updatedAt } };
    if (isThere(keyword) && isWithdrawn(keyword)) {
      const author = authorOfReturn(keyword, now);
      if (author === "immich") found.returned.push(keyword);
      if (author !== "owner")
        found.keywords.push(author === "immich" ? { ...plain, returned: true } : { ...plain, state: "doubtful" });
    } else if (isThere(keyword)) {
      // It was absent just before a request whose answer was lost. Nobody else would then have put it under our root.
      // Nor would anyone have put it back within moments of a request to take it off.
      const isLikely = state === "adding" ? keyword.rooted : state === "removing" && (keyword.rooted || isReadBack);
      const isOurs = !gone && (state === undefined || state === "added" || state === "removed" || isLikely);
      found.keywords.push(isOurs ? plain : { ...plain, state: "doubtful" });
    } else if (gone) found.keywords.push(keyword);
    else if (state === "removing" || state === "removed") found.keywords.push(withdrawn);
    else if (!expected.includes(keyword) || hasVanished) continue;
    // A restored record may have been undone since, and a tag that the owner has in their own way was not turned down.
    else if ((record.restored && isBare) || taken.has(keyOf(keyword.path[keyword.path.length - 1]))) continue;
    else if (isBare) {
      found.lost.push(keyword);
      if (state !== "doubtful") found.keywords.push(withdrawn);
    } else if (record.restored || !exists(tagValue(keyword)) || (mayBeImmich && state === "added")) {
      found.keywords.push({ ...plain, gone: true });
      found.missing.push(keyword);
    } else found.rejected.push(keyword);
  }
  return found;
}

/**
 * Who put back a tag that we took off. Under our root it is ours in any case. Elsewhere it may be a word that the owner
 * chose, so Immich is blamed only once, and only if it has updated the asset, soon after.
 */
function authorOfReturn({ rooted, left, returned }: AssetTag, now: Sighting): "immich" | "owner" | "unknown" {
  if (rooted) return "immich";
  if (left?.updatedAt === now.updatedAt) return "owner";
  const isSoon = left !== undefined && Date.parse(now.updatedAt) - Date.parse(left.at) < LATEST_RETURN_MS;
  return isSoon && !returned ? "immich" : "unknown";
}

/** Logs as rejections the removals that no later verdict outranks. `seenAt` is when the asset was last read before. */
export function conclude(
  { verdicts, journal, tags }: Catalogue,
  { id, fingerprint }: Target,
  seen: Omit<Observation, "keywords">,
  seenAt?: string,
): Omit<AssetFinding, "photo"> {
  const [rejected, lost]: AssetTag[][] = [[], [...seen.lost]];
  for (const keyword of seen.rejected) {
    const since = seenAt ?? journal.runs().find((run) => run.id === keyword.run)?.at ?? new Date(0).toISOString();
    const isRejected = verdicts.infer(fingerprint, keyword.tag, { source: "immich", place: id, since });
    (isRejected ? rejected : lost).push(keyword);
  }
  const isMissed = ({ tag }: AssetTag) =>
    !tags.corrections(fingerprint).some((each) => each.verdict === "rejected" && each.tag.id === tag.id);
  const namesOf = (keywords: AssetTag[]) => keywords.map(({ tag }) => tag.name);
  return {
    ...{ rejected: namesOf(rejected), lost: namesOf(lost.filter(isMissed)) },
    ...{ missing: namesOf(seen.missing), returned: namesOf(seen.returned) },
  };
}
