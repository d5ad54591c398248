import { Graph } from "../../base/onnx/graph.js";
import { openSession, type Session } from "../../base/onnx/session.js";
import type { Background, Directions } from "./background.js";

/** Scores instances for words. It blocks its thread. */
export class InstanceScorer {
  private constructor(
    readonly background: Background,
    private readonly session: Session,
  ) {}

  static async open(background: Background): Promise<InstanceScorer> {
    const { dim, covariance, radius } = background;
    const graph = new Graph();
    const x = graph.input("instances", ["instances", dim]);
    const products = graph.op("Gemm", [graph.input("words", ["words", dim]), x], { transB: 1 });
    const variance = graph.reduce(
      "Sum",
      graph.op("Mul", [graph.op("MatMul", [x, graph.constant(covariance, [dim, dim])]), x]),
      1,
    );
    const deviations = graph.op("Sqrt", [graph.reshape(variance, 1, -1)]);
    const shrunk = graph.op("Sqrt", [graph.op("Mul", [deviations, graph.reduce("Mean", deviations, 1)])]);
    const scales = graph.op("Div", [graph.scalar(radius), shrunk]);
    graph.output("scores", graph.op("Mul", [products, scales]));
    graph.output("scales", scales);
    return new InstanceScorer(background, await openSession(graph));
  }

  /**
   * [words, instances]: z = radius · x·d / √(σ σ̄), for instance x and direction d, where σ² = xᵀΣx and σ̄ is the
   * bag's mean σ. That is about how many standard deviations the word's cosine lies above those of everyday words,
   * had it their usual distance from their mean. Dividing by σ alone overrates featureless regions, whose σ is small.
   */
  async score(instances: Float32Array, words: Pick<Directions, "count" | "rows">): Promise<Float32Array> {
    return words.count === 0 ? new Float32Array() : (await this.#run(instances, words)).scores.data;
  }

  /** For each instance, what `score` multiplies its dot products by. */
  async scales(instances: Float32Array): Promise<Float32Array> {
    return (await this.#run(instances, { count: 1, rows: this.background.mean })).scales.data;
  }

  #run(instances: Float32Array, words: Pick<Directions, "count" | "rows">) {
    const { dim } = this.background;
    return this.session.run({
      instances: { data: instances, shape: [instances.length / dim, dim] },
      words: { data: words.rows, shape: [words.count, dim] },
    });
  }

  release(): Promise<void> {
    return this.session.release();
  }
}
