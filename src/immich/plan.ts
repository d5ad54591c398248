import type { ReviewedTag } from "../library/catalogue/records.js";
import type { Wanted } from "../library/keywords/write/plan.js";
import { keywordsFor } from "../library/keywords/write/wanted.js";
import { keyOf } from "../tagger/vocabulary/words.js";
import { type AssetTag, isWithdrawn, tagValue, takenIn } from "./record.js";

/** What is to be done to one asset. */
export interface Plan {
  add: Wanted[];
  remove: AssetTag[];
}

export interface Choice {
  root: string | false;
  minConfidence?: number;
  reviewedOnly?: boolean;
  rewrite?: boolean;
  roots: ReadonlySet<string>;
}

export const isEmpty = ({ add, remove }: Plan) => add.length + remove.length === 0;

/** It is on the asset, and we put it there. */
export const isRemovable = ({ gone, state }: AssetTag) => !gone && state === undefined;

/** Makes a photo's chosen `tags` our only ones, on an asset that has `present`, of which we wrote `ours`. */
export function planFor(
  tags: readonly ReviewedTag[],
  present: readonly string[],
  ours: readonly AssetTag[],
  { root, minConfidence = 0, reviewedOnly, rewrite, roots }: Choice,
): Plan {
  const keyed = (keyword: Wanted) => keyOf(tagValue(keyword));
  const chosen = tags.filter((tag) => tag.reviewed || (!reviewedOnly && tag.confidence >= minConfidence));
  const taken = takenIn(present, ours, roots);
  const wanted = keywordsFor(chosen, root).filter(({ path }) => !taken.has(keyOf(path[path.length - 1])));
  const [wantedKeys, presentKeys] = [new Set(wanted.map(keyed)), new Set(present.map(keyOf))];
  const isHeldBack = (keyword: Wanted) =>
    !rewrite &&
    ours.some(
      (old) => old.gone && !isWithdrawn(old) && (old.tag.id === keyword.tag.id || keyed(old) === keyed(keyword)),
    );
  return {
    add: [...new Map(wanted.map((keyword) => [keyed(keyword), keyword])).values()].filter(
      (keyword) => !presentKeys.has(keyed(keyword)) && !isHeldBack(keyword),
    ),
    remove: ours.filter((keyword) => isRemovable(keyword) && !wantedKeys.has(keyed(keyword))),
  };
}
