import { dot, sigmoid } from "../../base/math/vectors.js";
import type { Hierarchy } from "../vocabulary/hierarchy.js";
import type { Candidate, Verdict } from "./types.js";

/** Two words can be mistaken for each other above this cosine: the first with one root, the second with two. */
const LOOK_ALIKE = { related: 0.2, unrelated: 0.4 };
/** Fits closer than this are a tie. */
const TIE = 0.25;
/** Taken from a word's fit for each level that its prior is below ordinary. An animal is judged by its looks alone. */
const RARITY_HANDICAP = 0.3;
/** Words this common are not given up for a tie among rarer kinds, or for a dull parent. */
export const COMMON_PRIOR = 4;
/** In log-odds: a kind below the first gives way to a parent that is likelier by the second. */
const [SURE_LOGIT, PARENT_LEAD] = [0.8, 0.7];
/**
 * Most species are in no vocabulary, and the nearest one that is would win. So where the whole photo scores above the
 * first for a kind of animal, a species must score above the second, as true ones mostly do on cub50's train split.
 */
const [SUBJECT_WHOLE, SPECIES_WHOLE] = [4.5, 5.7];
/** A trained kind is said when it has at least this share of its parent's confidence. */
const TRAINED_SHARE = 0.5;
/** A picture is one of writing when such a kind scores within this of the best word, on the whole photo. */
const PAGE_LAG = 0.5;
/** In log-odds: a word this much less likely cannot displace another. */
const RIVAL_LAG = 1.5;

/**
 * The shortlisted tags that should give way to a look-alike or to a parent, and why. The shortlist runs from the
 * likeliest down. `siblingsOf` gives the other kinds of a candidate's parent, shortlisted or not.
 */
export function suppress(
  shortlist: readonly Candidate[],
  siblingsOf: (candidate: Candidate) => Candidate[],
  hierarchy: Hierarchy,
): Map<Candidate, Verdict> {
  const suppressed = new Map<Candidate, Verdict>();
  const subject = shortlist.reduce((a, b) => (b.scores[0] > a.scores[0] ? b : a), shortlist[0]);
  const page = shortlist.find(({ traits, scores }) => traits.text && scores[0] > subject.scores[0] - PAGE_LAG);
  for (const candidate of shortlist) {
    if (candidate.isTrained) {
      const parent = shortlist.find(
        ({ index, logit }) =>
          hierarchy.ancestors(candidate.index).has(index) && sigmoid(candidate.logit) < TRAINED_SHARE * sigmoid(logit),
      );
      if (parent) suppressed.set(candidate, { outcome: "unsure", because: parent.entry.id });
      continue;
    }
    // A photo with a screen or a paper in it is no screenshot or document.
    if (candidate.traits.text && candidate.entry.builtIn && !page) {
      suppressed.set(candidate, { outcome: "outdone", because: subject.entry.id });
      continue;
    }
    // The model reads, so a page lights up for every word that is printed on it.
    if (page && !candidate.traits.scene && candidate.scores[0] < Math.min(page.scores[0], SUBJECT_WHOLE)) {
      suppressed.set(candidate, { outcome: "outdone", because: page.entry.id });
      continue;
    }
    const focus = focusOf(candidate);
    // How well a word fits the very place where this one was seen.
    const fitOf = ({ scores, traits }: Candidate) =>
      dot(focus, scores) - (traits.animal ? 0 : RARITY_HANDICAP * Math.max(0, 3 - traits.prior));
    const own = fitOf(candidate);
    // A private word has no meaning in text, so nothing is mistaken for it.
    const isRival = (other: Candidate) =>
      other.entry.learned !== "added" &&
      !hierarchy.sharePath(candidate.index, other.index) &&
      lookAlike(candidate, other);
    const rival = shortlist.find(
      (other) =>
        other.logit > candidate.logit - RIVAL_LAG &&
        suppressed.get(other)?.outcome !== "outdone" &&
        fitOf(other) > own &&
        (candidate.traits.dull || !other.traits.dull) &&
        isRival(other),
    );
    if (rival) {
      suppressed.set(candidate, { outcome: "outdone", because: rival.entry.id });
      continue;
    }
    const isCommon = candidate.traits.prior >= COMMON_PRIOR;
    const above = shortlist.filter(
      ({ index, traits }) => hierarchy.ancestors(candidate.index).has(index) && !(isCommon && traits.dull),
    );
    const isSafer = (parent: Candidate) =>
      fitOf(parent) > own + TIE ||
      (candidate.traits.animal &&
        !isCommon &&
        parent.scores[0] > SUBJECT_WHOLE &&
        candidate.scores[0] < SPECIES_WHOLE) ||
      (candidate.logit < SURE_LOGIT && parent.logit > candidate.logit + PARENT_LEAD);
    const siblings =
      above.length > 0 ? siblingsOf(candidate).filter(({ traits }) => !isCommon || traits.prior >= COMMON_PRIOR) : [];
    const suppressor = siblings.find((other) => fitOf(other) > own - TIE && isRival(other)) ?? above.find(isSafer);
    if (suppressor) suppressed.set(candidate, { outcome: "unsure", because: suppressor.entry.id });
  }
  return suppressed;
}

function lookAlike(a: Candidate, b: Candidate): boolean {
  // A surfer and a surfboard are close in meaning and in place, but are seen together, not mistaken for each other.
  if (a.entry.sense === b.entry.sense || a.traits.scene !== b.traits.scene || a.traits.person !== b.traits.person)
    return false;
  const isRelated = a.traits.root >= 0 && a.traits.root === b.traits.root;
  // A sport and its ground are seen together too.
  if (a.traits.scene && !isRelated) return false;
  return dot(a.direction, b.direction) > (isRelated ? LOOK_ALIKE.related : LOOK_ALIKE.unrelated);
}

/** Weights over the bag's instances that sum to 1: a share for the whole photo, and a softmax over the regions. */
function focusOf({ scores, traits }: Candidate): Float32Array {
  const weights = scores.map((score, at) => (at === 0 ? 0 : Math.exp(2 * score)));
  const total = weights.reduce((sum, weight) => sum + weight);
  // What the photo is of is best judged on the whole of it.
  const share = traits.scene ? 0.7 : Math.min(0.7, (traits.person ? 0.5 : 0.3) + 0.2 * Math.max(0, scores[0] - 3.5));
  return weights.map((weight, at) => (at === 0 ? share : ((1 - share) * weight) / total));
}
