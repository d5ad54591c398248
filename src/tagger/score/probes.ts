import { dot, rowOf, sigmoid } from "../../base/math/vectors.js";
import type { Entry } from "../vocabulary/entry.js";
import { Hierarchy } from "../vocabulary/hierarchy.js";
import type { ConceptScores } from "./concept-scorer.js";
import type { Head } from "./head-file.js";

/** A head's evidence for one entry. */
export interface HeadEvidence {
  logit: number;
  /** For the whole photo, then each region. */
  scores(): Float32Array;
}

/** The log-odds of a word with no meaning in text that no probe gives. */
export const NEVER = -30;
/** An added word's score for its best instance. Its other scores follow, so its box is found as any word's is. */
const BEST_SCORE = 4;

/** The log-odds of a word, given those that the owner would reject it. */
export function withheld(logit: number, rejection: number): number {
  // p' = p (1 − q), so 1 / odds' = (1 + odds of q) / odds + odds of q.
  return -Math.log(Math.exp(-logit) / sigmoid(-rejection) + Math.exp(rejection));
}

/** `weights` ends in a bias. */
export function probeLogit(weights: Float32Array, whole: Float32Array): number {
  return dot(whole, weights) + weights[whole.length];
}

/** Applies what `fewtags learn` put in a head to one vocabulary. */
export class Probes {
  readonly #added: number[];
  readonly #giving: { index: number; weights: Float32Array }[] = [];
  readonly #withholding: { indices: number[]; weights: Float32Array }[] = [];

  constructor(
    head: Head,
    private readonly entries: readonly Entry[],
  ) {
    this.#added = [...entries.keys()].filter((index) => entries[index].learned === "added");
    const declared = new Hierarchy(entries.map(({ parent }) => (parent < 0 ? [] : [parent])));
    for (const [index, { probes = [] }] of entries.entries()) {
      for (const row of probes) {
        const weights = rowOf(head.weights.probes.data, row, head.weights.probes.shape[1]);
        if (head.probes?.[row].effect === "give") this.#giving.push({ index, weights });
        // What is no dog is no beagle either, and a beagle would bring the dog back.
        else this.#withholding.push({ indices: [index, ...declared.descendants(index)], weights });
      }
    }
  }

  /** Changes the entries' `logits`, and adds to `trained` the words that a probe speaks for. */
  apply({ bag, scoresOf }: ConceptScores, logits: Float64Array, trained: Map<number, HeadEvidence>): void {
    const instance = (at: number) => rowOf(bag.instances, at, bag.dim);
    const whole = instance(0);
    for (const index of this.#added) logits[index] = NEVER;
    for (const { indices, weights } of this.#withholding) {
      const rejection = probeLogit(weights, whole);
      for (const index of indices) logits[index] = withheld(logits[index], rejection);
    }
    for (const { index, weights } of this.#giving) {
      const { learned, sense } = this.entries[index];
      const logit = probeLogit(weights, whole);
      // A known word is left to the usual suppression unless the probe is surer of it, and thinks it likely.
      if (learned === "known" && logit <= Math.max(logits[index], 0)) continue;
      const own = () => {
        const fits = new Float32Array(1 + bag.regions).map((_, at) => dot(instance(at), weights));
        const [min, max] = [Math.min(...fits), Math.max(...fits)];
        return fits.map((fit) => (BEST_SCORE * (fit - min)) / (max - min || 1));
      };
      logits[index] = logit;
      trained.set(index, {
        logit,
        scores: learned === "added" ? own : (trained.get(index)?.scores ?? (() => scoresOf(sense))),
      });
    }
  }
}
