import { selectGreedily } from "../dpp/greedy.js";
import { dot } from "../math/vectors.js";
import type { Hierarchy } from "../vocabulary/hierarchy.js";
import { stemsOf } from "../vocabulary/words.js";
import { type Candidate, similarityOf } from "./candidate.js";
import type { Request, Verdict } from "./request.js";

export const CHOICE = {
  power: 0.15,
  whole: 0.0,
  dull: 0.6,
  scene: 1,
  sure: 0.4,
  rivalCosine: 0.3,
  tie: 0.25,
  overParent: -0.3,
  rarePenalty: 0.3,
  wholeShare: 0.5,
  hardWords: 1,
  sharp: 3,
  slack: 1,
  priorQ: 0,
};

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
  { limit, minConfidence }: Request,
): Choice {
  const verdicts = new Map<Candidate, Verdict>();
  for (const candidate of shortlist) {
    const doubt = doubtAbout(candidate, shortlist, siblingsOf(candidate), hierarchy);
    if (doubt) verdicts.set(candidate, doubt);
  }
  const sure = shortlist.filter((candidate) => !verdicts.has(candidate));
  const similarity = similarityOf(sure);
  const leastGain = CHOICE.slack * (minConfidence / (1 - minConfidence)) ** CHOICE.power;
  const quality = qualitiesOf(sure, hierarchy);
  const words = sure.map(({ entry }) => stemsOf(entry.name));
  const excludes = (a: number, b: number) =>
    (CHOICE.hardWords && words[a].some((w) => words[b].includes(w))) ||
    sure[a].entry.sense === sure[b].entry.sense ||
    hierarchy.sharePath(sure[a].index, sure[b].index);
  const { picked, gains, excludedBy } = selectGreedily({ quality, similarity, excludes, limit, leastGain });

  const verdictOf = (item: number): Verdict => {
    if (picked.includes(item)) return { outcome: "kept" };
    const excluder = excludedBy.get(item);
    if (excluder !== undefined) return { outcome: "same-path", because: sure[excluder].entry.id };
    if (gains[item] > leastGain) return { outcome: "limit" };
    if (quality[item] <= leastGain) return { outcome: "dull" };
    const nearest = picked.reduce((a, b) => (similarity(b, item) > similarity(a, item) ? b : a));
    return { outcome: "redundant", because: sure[nearest].entry.id };
  };
  for (const [item, candidate] of sure.entries()) verdicts.set(candidate, verdictOf(item));
  return { chosen: picked.map((item) => sure[item]), verdicts };
}

/** Why a tag should give way to a look-alike or to its parent, if it should. */
function doubtAbout(
  candidate: Candidate,
  shortlist: readonly Candidate[],
  siblings: Candidate[],
  hierarchy: Hierarchy,
): Verdict | undefined {
  const weights = focusOf(candidate);
  // How well another word fits the very place where this one was seen, with a handicap for being rare.
  const fitOf = ({ scores, traits }: Candidate) =>
    dot(weights, scores) - CHOICE.rarePenalty * Math.max(0, 3 - traits.prior);
  const own = fitOf(candidate);
  const isLookAlike = (other: Candidate) =>
    other.entry.sense !== candidate.entry.sense &&
    other.traits.root === candidate.traits.root &&
    !hierarchy.sharePath(candidate.index, other.index) &&
    dot(candidate.direction, other.direction) > CHOICE.rivalCosine;
  const rival = shortlist.find((other) => fitOf(other) > own && isLookAlike(other));
  if (rival) return { outcome: "outdone", because: rival.entry.id };

  const ancestors = hierarchy.ancestors(candidate.index);
  const above = [...ancestors].flatMap((index) => shortlist.find((other) => other.index === index) ?? []);
  if (above.length === 0) return undefined;
  const fallback = above.find(
    (parent) =>
      own < fitOf(parent) + CHOICE.overParent || (candidate.logit < CHOICE.sure && parent.logit > candidate.logit + 1),
  );
  const tied = siblings.find((other) => fitOf(other) > own - CHOICE.tie && isLookAlike(other));
  const doubter = tied ?? fallback;
  return doubter && { outcome: "unsure", because: doubter.entry.id };
}

/** Weights over the bag's instances that sum to 1: a share for the whole photo, and the rest for a tag's best regions. */
function focusOf({ scores }: Candidate): Float32Array {
  const weights = scores.map((score, at) => (at === 0 ? 0 : Math.exp(CHOICE.sharp * score)));
  const total = weights.reduce((sum, weight) => sum + weight);
  const share = CHOICE.wholeShare;
  return weights.map((weight, at) => (at === 0 ? share : ((1 - share) * weight) / total));
}

/** q² for the DPP. The likeliest kind of a tag takes on its quality, and so is picked before it. */
function qualitiesOf(candidates: readonly Candidate[], hierarchy: Hierarchy): number[] {
  const quality = candidates.map(
    ({ logit, traits, scores }) =>
      Math.exp(CHOICE.power * (logit + CHOICE.priorQ * (traits.prior - 3) + CHOICE.whole * (scores[0] - 2))) *
      (traits.dull ? CHOICE.dull : 1) *
      (traits.scene ? CHOICE.scene : 1),
  );
  const depthOf = (item: number) => hierarchy.ancestors(candidates[item].index).size;
  for (const item of [...candidates.keys()].sort((a, b) => depthOf(a) - depthOf(b))) {
    const heir = candidates.findIndex(({ index }) => hierarchy.ancestors(index).has(candidates[item].index));
    if (heir >= 0) quality[heir] = Math.max(quality[heir], 1.05 * quality[item]);
  }
  return quality;
}
