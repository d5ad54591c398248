import { dot, rowOf } from "../../base/math/vectors.js";
import { Graph, type Value } from "../../base/onnx/graph.js";
import { type Dense, floatProduct, layerNorm, type Product } from "../../base/onnx/products.js";
import { addBlocks, addMlp, addSteps, denseOf, depthOf, normOf, shapeOf, type Tower, weightsOf } from "./tower.js";

export interface VisionShape {
  /** Pixels along each side of the input. */
  size: number;
  /** Patches along each side. */
  grid: number;
  width: number;
}

export function visionShape(tower: Tower): VisionShape {
  const [width, , patch] = shapeOf(tower, "embeddings.patch_embedding.weight");
  const grid = Math.sqrt(shapeOf(tower, "embeddings.position_embedding.weight")[0]);
  return { size: grid * patch, grid, width };
}

/**
 * The backbone from step `from` up to step `to`; see `Steps`. By default, all of it.
 *
 * The first stage takes `pixels` [size, size, 3]. A later one takes `tokens` [tokens, width] and their `sizes`, the
 * number of patches that each stands for, and attends to a token as it would to that many copies.
 *
 * The last stage gives what the pooling head needs of each token: its attention `logits` [tokens, heads] and `values`
 * [tokens, width], and `affinity` [tokens, tokens], the cosines of the values. An earlier one gives its `states`
 * [tokens, width] and their dot `products`.
 */
export function backboneGraph(tower: Tower, product: Product, from = 0, to = 2 * depthOf(tower)): Graph {
  const graph = new Graph();
  const input =
    from === 0 ? addPatches(graph, tower, product) : graph.input("tokens", ["tokens", visionShape(tower).width]);
  const bias = from === 0 ? undefined : addSizeBias(graph);
  const states = addSteps(graph, input, tower, product, { from, to, sequences: [1, -1], bias });
  if (to < 2 * depthOf(tower)) {
    graph.output("states", states);
    graph.output("products", graph.op("Gemm", [states, states], { transB: 1 }));
    return graph;
  }
  const tokens = layerNorm(graph, states, normOf(tower, "post_layernorm"));
  const layers = poolingLayers(tower);
  const values = product(graph, tokens, layers.values);
  graph.output("logits", floatProduct(graph, tokens, layers.probe));
  graph.output("values", values);
  const directions = graph.unit(values);
  graph.output("affinity", graph.op("Gemm", [directions, directions], { transB: 1 }));
  return graph;
}

function addSizeBias(graph: Graph): Value {
  const sizes = graph.input("sizes", ["tokens"]);
  const count = graph.op("Shape", [sizes]);
  const shape = graph.op("Concat", [graph.integers(1, 1), count, count], { axis: 0 });
  return graph.op("Expand", [graph.op("Log", [sizes]), shape]);
}

/** From `pixels` to the `tokens` [patches, width] after the first `depth` blocks. */
export function stemGraph(tower: Tower, depth: number): Graph {
  const graph = new Graph();
  graph.output("tokens", addBlocks(graph, addPatches(graph, tower, floatProduct), tower, floatProduct, depth));
  return graph;
}

function addPatches(graph: Graph, tower: Tower, product: Product): Value {
  const { size, grid, width } = visionShape(tower);
  const patch = size / grid;
  const rows = graph.reshape(graph.input("pixels", [size, size, 3], "uint8"), grid, patch, grid, 3 * patch);
  const patches = graph.reshape(graph.transpose(rows, 0, 2, 1, 3), grid * grid, -1);
  const layer = denseOf(tower, "embeddings.patch_embedding");
  // The patch convolution is a product over (channel, row, column), and pixels come as (row, column, channel).
  const inputs = 3 * patch * patch;
  const weight = layer.weight.map((_, at) => {
    const input = at % inputs;
    return layer.weight[at - input + (input % 3) * patch * patch + Math.floor(input / 3)];
  });
  const embedded = product(graph, patches, { ...layer, weight, takesPixels: true });
  const positions = graph.constant(weightsOf(tower, "embeddings.position_embedding.weight"), [grid * grid, width]);
  return graph.op("Add", [embedded, positions]);
}

/** The two layers that the pooling head applies to each patch. */
export function poolingLayers(tower: Tower): { probe: Dense; values: Dense } {
  const { width } = visionShape(tower);
  const [weight, bias] = ["weight", "bias"].map((part) => weightsOf(tower, `head.attention.in_proj_${part}`));
  const values = {
    name: "head.values",
    weight: weight.slice(2 * width * width),
    bias: bias.slice(2 * width),
    unevenRows: true,
  };
  return { probe: probeLayer(tower, weight, bias), values };
}

/** The head's query is constant, so it folds into the key weights. The key bias cancels in the softmax. */
function probeLayer(tower: Tower, weight: Float32Array, bias: Float32Array) {
  const probe = weightsOf(tower, "head.probe");
  const width = probe.length;
  const headWidth = width / tower.heads;
  const folded = new Float32Array(tower.heads * width);
  for (let channel = 0; channel < width; channel++) {
    const query = (dot(rowOf(weight, channel, width), probe) + bias[channel]) / Math.sqrt(headWidth);
    const [keys, row] = [rowOf(weight, width + channel, width), rowOf(folded, Math.floor(channel / headWidth), width)];
    for (let i = 0; i < width; i++) row[i] += query * keys[i];
  }
  return { name: "head.logits", weight: folded, bias: new Float32Array(tower.heads) };
}

/**
 * The pooling head with its attention confined by `masks` [instances, patches], where 1 marks a member.
 * Gives unit-length `embeddings` [instances, width]; a mask of every patch gives the model's own photo embedding.
 */
export function poolingGraph(tower: Tower, product: Product): Graph {
  const { width } = visionShape(tower);
  const graph = new Graph();
  const byPatch = graph.input("logits", ["patches", tower.heads]);
  const logits = graph.reshape(graph.transpose(byPatch, 1, 0), tower.heads, 1, -1);
  const values = graph.reshape(graph.input("values", ["patches", width]), -1, tower.heads, width / tower.heads);
  const outside = graph.op("Sub", [graph.input("masks", ["instances", "patches"]), graph.scalar(1)]);
  const attention = graph.op("Softmax", [graph.op("Add", [logits, graph.op("Mul", [outside, graph.scalar(1e9)])])]);
  const byHead = graph.op("MatMul", [attention, graph.transpose(values, 1, 0, 2)]);
  const pooled = graph.reshape(graph.transpose(byHead, 1, 0, 2), -1, width);
  const attended = product(graph, pooled, { ...denseOf(tower, "head.attention.out_proj"), unevenRows: true });
  graph.output(
    "embeddings",
    graph.unit(addMlp(graph, attended, tower, { norm: "head.layernorm", mlp: "head.mlp" }, product)),
  );
  return graph;
}
