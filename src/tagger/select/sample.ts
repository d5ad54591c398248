import { seededRandom } from "../../base/math/random.js";
import { sampleDiverse } from "../dpp/sample.js";
import type { Hierarchy } from "../vocabulary/hierarchy.js";
import { SemanticPaths } from "../vocabulary/semantic-paths.js";
import { echoes, nameOneThing, similarityOf } from "./similarity.js";
import type { Candidate, Selection } from "./types.js";

/** Near-certain tags would leave a draw nothing to decide, so odds count up to this. */
const MAX_ODDS = 20;

export function pathWeightsOf({ parents }: Hierarchy): Float64Array {
  const edges = parents.flatMap((above, child) => above.map((parent) => [child, parent] as const));
  return new SemanticPaths(parents.length, edges, []).weights;
}

/** Replaces a selection by one that the k-DPP sampler draws, as long at most, from the tags that were not suppressed. */
export function sampleSelection(
  { chosen, verdicts }: Selection,
  hierarchy: Hierarchy,
  weights: Float64Array,
  seed: number,
): Selection {
  // Drawing `bus station` would rule out the bus that the photo is of.
  const echoesSubject = (candidate: Candidate) =>
    chosen.length > 0 && !nameOneThing(chosen[0], candidate, hierarchy) && echoes(chosen[0], candidate);
  const survivors = [...verdicts].flatMap(([candidate, { outcome }]) =>
    ["outdone", "unsure"].includes(outcome) || echoesSubject(candidate) ? [] : [candidate],
  );
  const drawn = sampleDiverse({
    quality: survivors.map(({ logit, traits, isTrained }) =>
      Math.min(Math.exp(logit), traits.dull && !isTrained ? 1 : MAX_ODDS),
    ),
    similarity: similarityOf(survivors),
    excludes: (a, b) => nameOneThing(survivors[a], survivors[b], hierarchy) || echoes(survivors[a], survivors[b]),
    weights: survivors.map(({ index }) => Math.min(weights[index], 1)),
    limit: chosen.length,
    random: seededRandom(seed),
  }).map((item) => survivors[item]);
  const redrawn = new Map(verdicts);
  for (const candidate of survivors)
    redrawn.set(candidate, { outcome: drawn.includes(candidate) ? "kept" : "not-drawn" });
  return { chosen: drawn, verdicts: redrawn };
}
