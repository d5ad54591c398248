import type { Norm } from "../../base/onnx/products.js";
import { Tape, type Tensors } from "../../base/onnx/tape.js";
import type { Tower } from "./tower.js";
import {
  addEncoder,
  addPoolingInputs,
  addPoolingOutput,
  type Backend,
  dotProductAttention,
  sublayerCount,
  unpackedAttention,
} from "./transformer.js";
import { visionShape } from "./vision-graphs.js";

interface TrainableVision {
  /**
   * From `tokens` [photos × patches, width] before the last blocks, and `outside` [photos, 1, instances, patches],
   * which is 0 for an instance's patches and −`MASK_PENALTY` for the rest, to `instances` [photos, instances, width].
   */
  tape: Tape;
  /** Its other inputs: the last blocks' tensors, which get gradients, under their names in the tower. */
  trained: Tensors;
  /** And the pooling head's, which do not. */
  frozen: Tensors;
}

/** The tower's last `blocks` and its pooling head, with gradients. */
export function trainableVision(tower: Tower, blocks: number, instances: number): TrainableVision {
  const { grid, width } = visionShape(tower);
  const [patches, { heads }] = [grid * grid, tower];
  const byHead: [number, number, number, number] = [-1, patches, heads, width / heads];
  const tape = new Tape();
  const [trained, frozen]: Tensors[] = [{}, {}];
  const backend = tapeBackend(tape, trained, frozen);
  const attention = unpackedAttention(backend, (qkv) =>
    tape.reshape(dotProductAttention(tape, qkv, byHead), -1, width),
  );
  const from = sublayerCount(tower) - 2 * blocks;
  const states = addEncoder(backend, attention, tower, tape.input("tokens"), { from });

  // The masked attention of `poolingGraph`, with an axis for the photos.
  const { logits, values } = addPoolingInputs(backend, tower, states);
  const logitRows = tape.transpose(tape.reshape(logits, -1, patches, heads, 1), 0, 2, 3, 1);
  // A product with ones repeats the logits for each instance, and sums their gradients on the way back.
  frozen.ones = { data: new Float32Array(instances).fill(1), shape: [instances, 1] };
  const weights = tape.softmax(tape.add(tape.matMul(tape.input("ones"), logitRows), tape.input("outside")));
  const means = tape.matMul(weights, tape.transpose(tape.reshape(values, ...byHead), 0, 2, 1, 3));
  const pooled = tape.reshape(tape.transpose(means, 0, 2, 1, 3), -1, width);
  tape.output("instances", tape.reshape(addPoolingOutput(backend, tower, pooled), -1, instances, width));
  return { tape, trained, frozen };
}

/** Parameters become inputs of the tape. The encoder's are put in `trained`, and the rest in `frozen`. */
function tapeBackend(tape: Tape, trained: Tensors, frozen: Tensors): Backend {
  const parameters = ({ name, weight, bias }: Norm, weightShape: number[]) => {
    const isTrained = name.startsWith("encoder.");
    const tensors = isTrained ? trained : frozen;
    tensors[`${name}.weight`] = { data: weight, shape: weightShape };
    tensors[`${name}.bias`] = { data: bias, shape: [bias.length] };
    return [tape.input(`${name}.weight`, isTrained), tape.input(`${name}.bias`, isTrained)] as const;
  };
  const layerNorm: Backend["layerNorm"] = (x, norm) => tape.layerNorm(x, ...parameters(norm, [norm.weight.length]));
  return {
    ops: tape,
    layerNorm,
    dense(x, layer) {
      const input = layer.norm ? layerNorm(x, layer.norm) : x;
      const [weight, bias] = parameters(layer, [layer.bias.length, layer.weight.length / layer.bias.length]);
      return tape.addRow(tape.matMul(input, weight, "b"), bias);
    },
    gelu: (x) => tape.gelu(x),
  };
}
