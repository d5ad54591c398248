import { selectGreedily } from "../dpp/greedy.js";
import { dot, sigmoid } from "../math/vectors.js";
import type { Hierarchy } from "../vocabulary/hierarchy.js";
import { stemsOf } from "../vocabulary/words.js";
import { type Candidate, similarityOf } from "./candidate.js";
import { doubtAbout } from "./doubt.js";
import type { Request, Verdict } from "./request.js";

export const CHOICE = { whole: 0.25, prior: 0.05, dull: 0.5, scene: 1, wordCosine: 0.35, slack: 1.1, stand: 0.9 };

export interface Choice {
  chosen: Candidate[];
  verdicts: Map<Candidate, Verdict>;
}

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
  const heirOf = (candidate: Candidate): Candidate => {
    const kind = sure.find(({ index }) => hierarchy.ancestors(index).has(candidate.index));
    return kind ? heirOf(kind) : candidate;
  };
  const heirs = sure.map(heirOf);
  const worth = new Map<Candidate, number>();
  for (const [item, heir] of heirs.entries()) worth.set(heir, Math.max(worth.get(heir) ?? 0, worthOf(sure[item])));
  const quality = heirs.map(
    (heir, item) =>
      (worth.get(heir) ?? 0) * (heir === sure[item] ? 1 : CHOICE.stand * (sure[item].traits.dull ? 0 : 1)),
  );
  const similarity = similarityOf(heirs);
  const leastGain = CHOICE.slack * minConfidence;
  const words = sure.map(({ entry }) => (entry.builtIn ? stemsOf(entry.id) : []));
  const isSame = (a: number, b: number) =>
    sure[a].entry.sense === sure[b].entry.sense || hierarchy.sharePath(sure[a].index, sure[b].index);
  const echoes = (a: number, b: number) =>
    words[a].some((word) => words[b].includes(word)) && dot(sure[a].direction, sure[b].direction) > CHOICE.wordCosine;
  const excludes = (a: number, b: number) => isSame(a, b) || echoes(a, b);
  const { picked, gains, excludedBy } = selectGreedily({ quality, similarity, excludes, limit, leastGain });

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

function worthOf({ logit, scores, traits }: Candidate): number {
  return (
    sigmoid(logit) *
    Math.exp(CHOICE.whole * (scores[0] - 2) + CHOICE.prior * (Math.min(traits.prior, 5) - 3)) *
    (traits.dull ? CHOICE.dull : 1) *
    (traits.scene ? CHOICE.scene : 1)
  );
}
