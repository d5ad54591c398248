import { type Matrix, stack } from "../../base/math/matrix.js";
import { rowOf } from "../../base/math/vectors.js";
import { type Differentiable, Tape, type Tensors } from "../../base/onnx/tape.js";
import { type Pooling, pool } from "./pooling.js";

/*
 * The deep MIL head of Rahman and Khan. For an instance x with standardising scale k, and c = (x − centre) × spread:
 *
 *   scores = (k x + ReLU(c W₁ + b₁) W₂) matrixᵀ + c own.regions
 *   logits = gains₀ × scores of the whole photo + gains₁ × pooled scores of the regions + gains₂
 *            + offsets + own.bias + c own.whole, for the whole photo's c
 *
 * W₂ and a tag's own weights start at zero, so training starts from the untrained tagger.
 */
export interface Architecture {
  /** False when the tag matrix is not in the photos' space, and the term k x is left out. */
  residual: boolean;
  /** Whether each tag has weights of its own. */
  ownWeights: boolean;
  pooling: Pooling;
  bagSize: number;
}

/** A photo as the head takes it. */
export interface HeadInput {
  /** [instances, dim]: the whole photo, then its regions. */
  instances: Float32Array;
  scales: Float32Array;
  /** For each region. */
  bonuses: Float32Array;
}

export interface HeadPass {
  /** [photos, tags]. */
  logits: Matrix;
  /** [photos, instances, tags]. */
  scores: Float32Array;
  /** From the gradient in the logits to that in each trained weight, and perhaps in the `instances`. */
  backward(gradient: Float32Array): Promise<Tensors>;
}

/** Runs a head's weights, forward and backward. It blocks its thread. */
export class HeadNet {
  private constructor(
    private readonly architecture: Architecture,
    private readonly dim: number,
    private readonly net: Differentiable,
  ) {}

  /** `learns` says what gradients are wanted: none, the head's, or also the instances', for a backbone before it. */
  static async open(
    architecture: Architecture,
    dim: number,
    learns: "nothing" | "head" | "backbone" = "nothing",
    threads = 1,
  ): Promise<HeadNet> {
    const tape = new Tape();
    const weight = (name: string) => tape.input(name, learns !== "nothing");
    const [x, matrix] = [tape.input("instances", learns === "backbone"), tape.input("matrix")];
    const centred = tape.scale(
      tape.scale(tape.add(x, tape.input("shifts")), tape.input("spreads")),
      tape.input("kept"),
    );
    const rows = tape.reshape(centred, -1, dim);
    const hidden = tape.relu(tape.addRow(tape.matMul(rows, weight("fc1.weight")), weight("fc1.bias")));
    // W₂ meets the matrix once, not once for each instance.
    let scores = tape.matMul(hidden, tape.matMul(weight("fc2.weight"), matrix, "b"));
    if (architecture.residual) {
      scores = tape.add(scores, tape.matMul(tape.reshape(tape.scale(x, tape.input("scales")), -1, dim), matrix, "b"));
    }
    if (architecture.ownWeights) {
      scores = tape.add(scores, tape.matMul(rows, weight("own.regions")));
      const wholes = tape.reshape(tape.matMul(tape.input("first"), centred), -1, dim);
      tape.output("own", tape.addRow(tape.matMul(wholes, weight("own.whole")), weight("own.bias")));
    }
    tape.output("scores", scores);
    return new HeadNet(architecture, dim, await tape.open(threads));
  }

  /** The photos' bags must be of one size. `kept` [photos, dim] multiplies the centred instances, for dropout. */
  async run(weights: Tensors, photos: readonly HeadInput[], kept?: Float32Array): Promise<HeadPass> {
    const { dim, architecture } = this;
    const [count, size, tags] = [photos.length, photos[0].scales.length, weights.offsets.data.length];
    const byKind = <T>(of: (kind: number) => T) => Array.from({ length: size }, (_, at) => of(Math.min(at, 1)));
    const pass = await this.net.run({
      ...weights,
      instances: { data: stack(photos.map(({ instances }) => instances)).data, shape: [count, size, dim] },
      scales: { data: stack(photos.map(({ scales }) => scales)).data, shape: [count, size, 1] },
      shifts: {
        data: stack(byKind((kind) => rowOf(weights.centres.data, kind, dim))).data.map((value) => -value),
        shape: [size, dim],
      },
      spreads: { data: Float32Array.from(byKind((kind) => weights.spreads.data[kind])), shape: [size, 1] },
      kept: kept ? { data: kept, shape: [count, 1, dim] } : { data: Float32Array.of(1), shape: [1] },
      first: { data: Float32Array.from(byKind((kind) => 1 - kind)), shape: [1, size] },
    });
    const scores = pass.outputs.scores.data;
    const [wholeGain, regionGain, shift] = weights.gains.data;
    const shares = new Float32Array(scores.length);
    const parts = photos.map(({ bonuses }, photo) => {
      const [own, ownShares] = [scores, shares].map((values) => rowOf(values, photo, size * tags));
      const pooled =
        size > 1
          ? pool(architecture.pooling, own.subarray(tags), bonuses, ownShares.subarray(tags))
          : new Float32Array(tags);
      return { whole: own.subarray(0, tags), pooled };
    });
    const logits = stack(
      parts.map(({ whole, pooled }, photo) =>
        weights.offsets.data.map(
          (offset, tag) =>
            offset +
            shift +
            wholeGain * whole[tag] +
            regionGain * pooled[tag] +
            (pass.outputs.own?.data[photo * tags + tag] ?? 0),
        ),
      ),
    );

    async function backward(gradient: Float32Array): Promise<Tensors> {
      const gains = new Float32Array(3);
      for (const [photo, { whole, pooled }] of parts.entries()) {
        const [own, row] = [rowOf(shares, photo, size * tags), rowOf(gradient, photo, tags)];
        for (let tag = 0; tag < tags; tag++) {
          gains[0] += row[tag] * whole[tag];
          gains[1] += row[tag] * pooled[tag];
          gains[2] += row[tag];
          own[tag] = wholeGain * row[tag];
        }
        for (let at = tags; at < own.length; at += tags)
          for (let tag = 0; tag < tags; tag++) own[at + tag] *= regionGain * row[tag];
      }
      const outputs = {
        scores: { data: shares, shape: [count * size, tags] },
        own: { data: gradient, shape: [count, tags] },
      };
      return { ...(await pass.backward(outputs)), gains: { data: gains, shape: [3] } };
    }
    return { logits, scores, backward };
  }

  release(): Promise<void> {
    return this.net.release();
  }
}
