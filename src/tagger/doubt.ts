import { dot } from "../math/vectors.js";
import type { Hierarchy } from "../vocabulary/hierarchy.js";
import type { Candidate } from "./candidate.js";
import type { Verdict } from "./request.js";

export const DOUBT = {
  rivalCosine: 0.3,
  crossCosine: 0.5,
  lead: 0,
  tie: 0.25,
  overParent: -0.3,
  rarePenalty: 0.3,
  wholeShare: 0.3,
  sharp: 3,
  drop: 1.5,
  sure: 1,
};

/** Why a tag should give way to a look-alike or to its parent, if it should. `siblings` need not be shortlisted. */
export function doubtAbout(
  candidate: Candidate,
  shortlist: readonly Candidate[],
  siblings: readonly Candidate[],
  hierarchy: Hierarchy,
): Verdict | undefined {
  const focus = focusOf(candidate);
  // How well a word fits the very place where this one was seen, with a handicap for being rare.
  const fitOf = ({ scores, traits }: Candidate) =>
    dot(focus, scores) - DOUBT.rarePenalty * Math.max(0, 3 - traits.prior);
  const own = fitOf(candidate);
  const isLookAlike = (other: Candidate) =>
    other.entry.sense !== candidate.entry.sense &&
    other.traits.scene === candidate.traits.scene &&
    !hierarchy.sharePath(candidate.index, other.index) &&
    dot(candidate.direction, other.direction) >
      (other.traits.root === candidate.traits.root ? DOUBT.rivalCosine : DOUBT.crossCosine);
  const rival = shortlist.find(
    (other) => fitOf(other) > own + DOUBT.lead && other.logit > candidate.logit - DOUBT.drop && isLookAlike(other),
  );
  if (rival) return { outcome: "outdone", because: rival.entry.id };

  const above = shortlist.filter(({ index }) => hierarchy.ancestors(candidate.index).has(index));
  if (above.length === 0) return undefined;
  const tied = siblings.find(
    (other) => candidate.traits.prior < 4 && fitOf(other) > own - DOUBT.tie && isLookAlike(other),
  );
  const safer = above.find(
    (parent) =>
      own < fitOf(parent) + DOUBT.overParent || (candidate.logit < DOUBT.sure && parent.logit > candidate.logit + 1),
  );
  const doubter = tied ?? safer;
  return doubter && { outcome: "unsure", because: doubter.entry.id };
}

/** Weights over the bag's instances that sum to 1: a share for the whole photo, and the rest for a tag's best regions. */
function focusOf({ scores, traits }: Candidate): Float32Array {
  const weights = scores.map((score, at) => (at === 0 ? 0 : Math.exp(DOUBT.sharp * score)));
  const total = weights.reduce((sum, weight) => sum + weight);
  const share = traits.scene ? 0.7 : DOUBT.wholeShare;
  return weights.map((weight, at) => (at === 0 ? share : ((1 - share) * weight) / total));
}
