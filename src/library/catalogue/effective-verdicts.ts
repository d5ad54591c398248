import type { Tag } from "../../base/records.js";
import { keyOf } from "../../tagger/vocabulary/words.js";
import type { Act, Correction } from "./records.js";

export function isKindOf({ parents }: Pick<Tag, "parents">, { name }: Pick<Tag, "name">): boolean {
  return parents.some((parent) => keyOf(parent) === keyOf(name));
}

/** The verdicts that stand after one picture's acts, which come oldest first. */
export function effectiveVerdicts(acts: readonly Act[]): Correction[] {
  const latest = new Map<string, Correction & { coversKinds?: boolean }>();
  for (const { fingerprint, act, tag, to, at, source, undone } of acts) {
    if (undone) continue;
    const common = { fingerprint, at, source };
    // Only an outright rejection says that there is no dog of any kind. A rename or a removed keyword is about a word.
    const coversKinds = act === "reject" && source === "review";
    if (act === "reset") latest.delete(tag.id);
    else latest.set(tag.id, { ...common, tag, verdict: act === "accept" ? "accepted" : "rejected", coversKinds });
    if (to) latest.set(to.id, { ...common, tag: to, verdict: "accepted" });
  }
  const covering = [...latest.values()].filter(({ coversKinds }) => coversKinds);
  return [...latest.values()]
    .filter(
      ({ tag, verdict, at }) => verdict === "rejected" || !covering.some((no) => no.at > at && isKindOf(tag, no.tag)),
    )
    .map(({ coversKinds: _, ...correction }) => correction);
}
