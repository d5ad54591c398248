import { range } from "../../base/math/vectors.js";
import type { Value } from "../../base/onnx/graph.js";
import { Tape, type Tensors } from "../../base/onnx/tape.js";
import { depthOf, shapeOf, type Tower, weightsOf } from "./tower.js";
import { poolingLayers, visionShape } from "./vision-graphs.js";

export interface TrainableVision {
  /**
   * From `tokens` [photos × patches, width] before the last blocks, and `outside` [photos, 1, instances, patches],
   * which is 0 for an instance's patches and hugely negative for the rest, to `instances` [photos, instances, width].
   */
  tape: Tape;
  /** Its other inputs: the last blocks' tensors, which get gradients, under their names in the tower. */
  trained: Tensors;
  /** And the pooling head's, which do not. */
  frozen: Tensors;
}

/** The tower's last `blocks` and its pooling head, as `backboneGraph` and `poolingGraph` compute them, with gradients. */
export function trainableVision(tower: Tower, blocks: number, instances: number): TrainableVision {
  const { grid, width } = visionShape(tower);
  const [patches, { heads }] = [grid * grid, tower];
  const tape = new Tape();
  const [trained, frozen]: Tensors[] = [{}, {}];
  const tensor = (name: string, given?: Float32Array) => {
    const isTrained = name.startsWith("encoder.");
    const shape = !given
      ? shapeOf(tower, name)
      : name.endsWith("bias")
        ? [given.length]
        : [given.length / width, width];
    (isTrained ? trained : frozen)[name] = { data: given ?? weightsOf(tower, name), shape };
    return tape.input(name, isTrained);
  };
  const dense = (x: Value, name: string, given?: { weight: Float32Array; bias: Float32Array }) =>
    tape.addRow(tape.product(x, tensor(`${name}.weight`, given?.weight), "b"), tensor(`${name}.bias`, given?.bias));
  const norm = (x: Value, name: string) => tape.layerNorm(x, tensor(`${name}.weight`), tensor(`${name}.bias`));
  const addMlp = (x: Value, normName: string, name: string) =>
    tape.add(x, dense(tape.gelu(dense(norm(x, normName), `${name}.fc1`)), `${name}.fc2`));
  const byHead = (x: Value) => tape.transpose(tape.reshape(x, -1, patches, heads, width / heads), 0, 2, 1, 3);
  const attend = (logits: Value, values: Value) =>
    tape.reshape(tape.transpose(tape.product(tape.softmax(logits), byHead(values)), 0, 2, 1, 3), -1, width);

  let x = tape.input("tokens");
  for (const block of range(depthOf(tower)).slice(-blocks)) {
    const at = `encoder.layers.${block}`;
    const normed = norm(x, `${at}.layer_norm1`);
    const [q, k, v] = ["q", "k", "v"].map((part) => dense(normed, `${at}.self_attn.${part}_proj`));
    const logits = tape.product(byHead(tape.scale(q, (width / heads) ** -0.5)), byHead(k), "b");
    x = addMlp(tape.add(x, dense(attend(logits, v), `${at}.self_attn.out_proj`)), `${at}.layer_norm2`, `${at}.mlp`);
  }
  const tokens = norm(x, "post_layernorm");
  const { probe, values } = poolingLayers(tower);
  const logits = tape.transpose(tape.reshape(dense(tokens, probe.name, probe), -1, patches, heads, 1), 0, 2, 3, 1);
  // A product with ones repeats the logits for each instance, and sums their gradients on the way back.
  frozen.ones = { data: new Float32Array(instances).fill(1), shape: [instances, 1] };
  const masked = tape.add(tape.product(tape.input("ones"), logits), tape.input("outside"));
  const attended = dense(attend(masked, dense(tokens, values.name, values)), "head.attention.out_proj");
  tape.output(
    "instances",
    tape.reshape(tape.unit(addMlp(attended, "head.layernorm", "head.mlp")), -1, instances, width),
  );
  return { tape, trained, frozen };
}
