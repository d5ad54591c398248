import { sigmoid } from "../base/math/vectors.js";
import { type Candidate, echoes, nameOneThing, similarityOf } from "./candidate.js";
import { COMMON_PRIOR, doubtsAbout } from "./doubt.js";
import { selectGreedily } from "./dpp/greedy.js";
import type { Request, Verdict } from "./request.js";
import type { Hierarchy } from "./vocabulary/hierarchy.js";

/** A tag's worth grows by a factor of e for this much score on the whole photo, from 1 at the second. */
const [PROMINENCE_SCALE, USUAL_WHOLE] = [3.3, 2];
const DULL_WORTH = 0.5;
/** A word learned from the owner's keywords is said before the built-in words for the same thing. */
const LEARNED_WORTH = 10;
/** So that `skateboard` is said before `skateboarding`. A common scene, such as `kitchen`, keeps its worth. */
const SCENE_WORTH = 0.7;
/** A parent stands in for its kind at this share of the kind's quality, so it is picked only if the kind is ruled out. */
const STAND_IN = 0.9;
/** It must itself score within this of the kind. */
const STAND_IN_LAG = 1.5;

export interface Choice {
  chosen: Candidate[];
  verdicts: Map<Candidate, Verdict>;
}

/**
 * Picks a few different tags from the `shortlist`, most worth saying first.
 * `siblingsOf` gives the other kinds of a candidate's parent, shortlisted or not.
 */
export function chooseDiverse(
  shortlist: readonly Candidate[],
  siblingsOf: (candidate: Candidate) => Candidate[],
  hierarchy: Hierarchy,
  { limit, minConfidence }: Pick<Request, "limit" | "minConfidence">,
): Choice {
  const verdicts = doubtsAbout(shortlist, siblingsOf, hierarchy);
  const sure = shortlist.filter((candidate) => !verdicts.has(candidate));
  // Specific when sure: each path is spoken for by its likeliest kind that is beyond doubt.
  const heirOf = (candidate: Candidate): Candidate => {
    const kinds = sure.filter(({ index }) => hierarchy.ancestors(index).has(candidate.index));
    const kind = kinds.find(({ traits }) => !traits.dull) ?? kinds[0];
    return kind ? heirOf(kind) : candidate;
  };
  const heirs = sure.map(heirOf);
  const worth = new Map<Candidate, number>();
  for (const [item, heir] of heirs.entries()) worth.set(heir, Math.max(worth.get(heir) ?? 0, worthOf(sure[item])));
  const quality = sure.map((candidate, item) => {
    const share = candidate === heirs[item] ? 1 : canStandIn(candidate, heirs[item]) ? STAND_IN : 0;
    return share * (worth.get(heirs[item]) ?? 0);
  });
  // Someone who asks for less than even odds wants a long list, with minor things and related names in it. A head's
  // low threshold means no such thing.
  const isLong = minConfidence < 0.5 && !sure.some(({ isTrained, entry }) => isTrained && !entry.learned);
  const leastGain = minConfidence * (isLong ? (2 * minConfidence) ** 2 : 1);
  const similarity = similarityOf(heirs);
  const isSame = (a: number, b: number) => nameOneThing(sure[a], sure[b], hierarchy);
  const excludes = (a: number, b: number) => isSame(a, b) || (!isLong && echoes(sure[a], sure[b]));
  const { picked, gains, excludedBy } = selectGreedily({
    quality,
    similarity,
    excludes,
    limit,
    leastGain,
  });

  const verdictOf = (item: number): Verdict => {
    if (picked.includes(item)) return { outcome: "kept" };
    const excluder = excludedBy.get(item);
    if (excluder !== undefined)
      return { outcome: isSame(excluder, item) ? "same-path" : "redundant", because: sure[excluder].entry.id };
    if (heirs[item] !== sure[item]) return { outcome: "same-path", because: heirs[item].entry.id };
    if (gains[item] > leastGain) return { outcome: "limit" };
    if (quality[item] <= leastGain) return { outcome: "dull" };
    const nearest = picked.reduce((a, b) => (similarity(b, item) > similarity(a, item) ? b : a));
    return { outcome: "redundant", because: sure[nearest].entry.id };
  };
  for (const [item, candidate] of sure.entries()) verdicts.set(candidate, verdictOf(item));
  return { chosen: picked.map((item) => sure[item]), verdicts };
}

/** `racket` can stand in for `tennis racket`, but not `tower` for a `clock tower` that was seen in a clock. */
function canStandIn(parent: Candidate, kind: Candidate): boolean {
  const [own, kinds] = [parent, kind].map(({ scores }) => Math.max(...scores));
  return !parent.traits.dull && (parent.isTrained || parent.traits.person || own > kinds - STAND_IN_LAG);
}

/** The DPP's q²: a tag's confidence, raised when it is what the photo is of. The owner's words were asked for, so none is dull or minor. */
function worthOf({ logit, scores, traits, entry, isTrained }: Candidate): number {
  if (isTrained) return sigmoid(logit) * (entry.learned ? LEARNED_WORTH : 1);
  const prominence =
    Math.exp((scores[0] - USUAL_WHOLE) / PROMINENCE_SCALE) *
    (traits.scene && traits.prior < COMMON_PRIOR ? SCENE_WORTH : 1);
  return sigmoid(logit) * (entry.builtIn ? prominence * (traits.dull ? DULL_WORTH : 1) : Math.max(1, prominence));
}
