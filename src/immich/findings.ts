import type { Catalogue } from "../library/catalogue/catalogue.js";
import type { Observation } from "./observe.js";
import type { AssetTag } from "./record.js";
import type { Target } from "./task.js";
import type { AssetFinding } from "./types.js";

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
