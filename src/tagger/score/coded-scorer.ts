import { Graph } from "../../base/onnx/graph.js";
import { openSession, type Session } from "../../base/onnx/session.js";
import { DIGIT_ZERO, digitsOf, type StoredBag } from "../encode/bag.js";
import { stretchOf } from "./background.js";
import type { InstanceScorer } from "./instance-scorer.js";

/** Text vectors as their file holds them: a word's is `centre + scale × codes`, made of unit length. */
interface CodedWords {
  centre: Float32Array;
  scales: Float32Array;
  /** Whole numbers within ±127. */
  codesOf(word: number): ArrayLike<number>;
}

export interface Pooled {
  /** [words, instances]: `InstanceScorer.score`, times each word's stretch. */
  scores: Float32Array;
  /** For each word, `bestOf` its scores. */
  best: ArrayLike<number>;
}

/**
 * Scores and pools stored bags for a fixed list of words. Bags are stored in 4 bits and words in 8, so the large
 * product is taken in whole numbers, with nothing rounded and no 16-bit partial sum near saturation.
 * It blocks its thread.
 */
export class CodedScorer {
  private constructor(
    private readonly scorer: InstanceScorer,
    private readonly session: Session,
  ) {}

  /** `distinctness` is that of the words' `Directions`. */
  static async open(scorer: InstanceScorer, { centre, scales, codesOf }: CodedWords, distinctness: Float32Array) {
    const { dim, mean, radius } = scorer.background;
    const count = scales.length;
    // A word's direction is ((centre + scale × codes) / length − mean) / distance: a weighted sum of three vectors.
    const columns = new Int8Array(dim * count);
    const [ofCodes, ofShared] = [new Float32Array(count), new Float32Array(2 * count)];
    for (let word = 0; word < count; word++) {
      const codes = codesOf(word);
      let squares = 0;
      for (let i = 0; i < dim; i++) {
        columns[i * count + word] = codes[i];
        squares += (centre[i] + scales[word] * codes[i]) ** 2;
      }
      const length = Math.sqrt(squares) || 1;
      const gain = stretchOf(distinctness[word]) / (radius * distinctness[word]);
      ofCodes[word] = (gain * scales[word]) / length;
      ofShared[word] = gain / length;
      ofShared[count + word] = -gain;
    }

    const graph = new Graph();
    const products = graph.op("MatMulIntegerToFloat", [
      graph.input("digits", ["terms", dim], "uint8"),
      graph.constant(columns, [dim, count]),
      graph.scalar(1),
      graph.constant(ofCodes),
      graph.constant(Uint8Array.of(DIGIT_ZERO), []),
    ]);
    const shared = graph.constant(Float32Array.from([...centre, ...mean]), [2, dim]);
    const alongShared = graph.op("Gemm", [graph.input("instances", ["instances", dim]), shared], { transB: 1 });
    // [terms + 2, words] and [instances, terms + 2].
    const terms = graph.op("Concat", [products, graph.constant(ofShared, [2, count])], { axis: 0 });
    const mix = graph.op("Concat", [graph.input("mix", ["instances", "terms"]), alongShared], { axis: 1 });
    const scaled = graph.op("Mul", [mix, graph.input("scales", ["instances", 1])]);
    const scores = graph.op("Gemm", [terms, scaled], { transA: 1, transB: 1 });
    graph.output("scores", scores);
    graph.output("best", graph.reduce("Max", graph.op("Add", [scores, graph.input("bonuses", ["instances"])]), 1));
    return new CodedScorer(scorer, await openSession(graph));
  }

  async pool(bag: StoredBag, bonuses: Float32Array): Promise<Pooled> {
    const { terms, digits, mix } = digitsOf(bag);
    const count = 1 + bag.regions;
    // The whole photo stands for the best region only when there is none.
    const forWhole = bag.regions > 0 ? Number.NEGATIVE_INFINITY : 0;
    const { scores, best } = await this.session.run({
      digits: { data: digits, shape: [terms, bag.dim] },
      mix: { data: mix, shape: [count, terms] },
      instances: { data: bag.instances, shape: [count, bag.dim] },
      scales: { data: await this.scorer.scales(bag.instances), shape: [count, 1] },
      bonuses: { data: Float32Array.of(forWhole, ...bonuses), shape: [count] },
    });
    return { scores: scores.data, best: best.data };
  }

  release(): Promise<void> {
    return this.session.release();
  }
}
