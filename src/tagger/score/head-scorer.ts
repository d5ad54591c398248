import { type Matrix, stack } from "../../base/math/matrix.js";
import { dot, rowOf } from "../../base/math/vectors.js";
import type { Tensors } from "../../base/onnx/tape.js";
import type { Bag } from "../../base/records.js";
import { type Kernel, marginals } from "../dpp/likelihood.js";
import { shrinkBag } from "../encode/shrink-bag.js";
import type { HeadInput, HeadNet } from "../mil/head-net.js";
import type { Entry } from "../vocabulary/entry.js";
import { stretchOf } from "./background.js";
import type { ConceptScorer } from "./concept-scorer.js";
import { areaBonuses, priorLogit } from "./confidence.js";
import type { Head } from "./head-file.js";
import { withRecall } from "./head-memory.js";
import type { InstanceScorer } from "./instance-scorer.js";
import { type HeadEvidence, Probes } from "./probes.js";

/** What a head's shared weights need to know of some tags. */
export interface TagMatrix {
  /** [tags, dim]. */
  matrix: Matrix;
  /** What is known of each tag's log-odds beforehand. */
  offsets: Float32Array;
}

export function tagMatrixOf(concepts: ConceptScorer, chosen: readonly number[]): TagMatrix {
  const rows = chosen.map((sense) =>
    concepts.directionOf(sense).map((value) => value * stretchOf(concepts.traits[sense].distinctness)),
  );
  return {
    matrix: stack(rows),
    offsets: Float32Array.from(chosen, (sense) => priorLogit(concepts.traits[sense], concepts.calibration)),
  };
}

/** The same weights on other tags. Only a head with no weights of a tag's own can be moved so. */
export function withTags(weights: Tensors, { matrix, offsets }: TagMatrix): Tensors {
  return {
    ...weights,
    matrix: { data: matrix.data, shape: [matrix.rows, matrix.columns] },
    offsets: { data: offsets, shape: [offsets.length] },
  };
}

export async function headInputOf(bag: Bag, scorer: InstanceScorer): Promise<HeadInput> {
  return { instances: bag.instances, scales: await scorer.scales(bag.instances), bonuses: areaBonuses(bag) };
}

/** S = I + B Bᵀ. With no learned B the tags are independent, and the DPP likelihood is the logistic loss. */
export function kernelOf({ kernel, offsets }: Tensors): Kernel {
  return {
    rank: kernel?.shape[1] ?? 0,
    factors: kernel?.data ?? new Float32Array(),
    diagonal: new Float32Array(offsets.data.length).fill(1),
  };
}

/** The log-odds that each tag is in a photo's set, from the head's log q². */
export function marginalLogits(weights: Tensors, logits: Float32Array): Float32Array {
  if (!weights.kernel) return logits;
  return Float32Array.from(
    marginals(kernelOf(weights), logits),
    (p) => Math.log(p + 1e-30) - Math.log(Math.max(1 - p, 1e-12)),
  );
}

/** Scores a vocabulary's trained entries with a head. It blocks its thread. */
export class HeadScorer {
  /** The weights for the entries that the head was not trained on, if it can score them. */
  readonly #others?: { entries: number[]; weights: Tensors };
  readonly probes: Probes;

  constructor(
    private readonly head: Head,
    private readonly net: HeadNet,
    private readonly scorer: InstanceScorer,
    private readonly entries: readonly Entry[],
    concepts: ConceptScorer,
  ) {
    this.probes = new Probes(head, entries);
    const others = [...entries.keys()].filter((index) => !entries[index].trained && entries[index].learned !== "added");
    if (head.architecture.ownWeights || !head.architecture.residual || others.length === 0) return;
    const { kernel: _, ...shared } = head.weights;
    this.#others = {
      entries: others,
      weights: withTags(
        shared,
        tagMatrixOf(
          concepts,
          others.map((index) => entries[index].sense),
        ),
      ),
    };
  }

  /** By entry. An entry that stands for several tags, as synonyms do, takes the likeliest. */
  async score(bag: Bag): Promise<Map<number, HeadEvidence>> {
    const found = new Map<number, HeadEvidence>();
    if (this.head.tags.length === 0) return found;
    const small = shrinkBag(bag, this.head.architecture.bagSize);
    const ofTrained = await this.#run(this.head.weights, bag, small);
    for (const [index, { trained }] of this.entries.entries()) {
      if (trained)
        found.set(
          index,
          trained.map((row) => ofTrained[row]).reduce((a, b) => (b.logit > a.logit ? b : a)),
        );
    }
    if (!this.#others) return found;
    for (const [row, evidence] of (await this.#run(this.#others.weights, bag, small)).entries())
      found.set(this.#others.entries[row], evidence);
    return found;
  }

  /** A vector whose dot product with another entry's is their learned similarity, if the head has one. */
  kernelRowOf({ trained }: Entry): Float32Array | undefined {
    const { kernel } = this.head.weights;
    if (!kernel || !trained) return undefined;
    const row = rowOf(kernel.data, trained[0], kernel.shape[1]);
    const length = Math.sqrt(1 + dot(row, row));
    return row.map((value) => value / length);
  }

  async #run(weights: Tensors, bag: Bag, small: Bag): Promise<HeadEvidence[]> {
    const run = async (each: Bag) => this.net.run(weights, [await headInputOf(each, this.scorer)]);
    // Boxes come from the whole bag, whatever size the head pools.
    const full = await run(bag);
    const { logits } = small === bag ? full : await run(small);
    const [scale, shift] = this.head.calibration;
    const [blended] = await withRecall(
      weights,
      [rowOf(bag.instances, 0, bag.dim)],
      [marginalLogits(weights, logits.data)],
    );
    return Array.from(blended, (logit, row) => ({
      logit: scale * logit + shift,
      scores: () => new Float32Array(1 + bag.regions).map((_, at) => full.scores[at * logits.columns + row]),
    }));
  }
}
