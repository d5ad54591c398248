import { join } from "node:path";
import { Graph, type Value } from "../../../base/onnx/graph.js";
import { floatProduct, layerNorm } from "../../../base/onnx/products.js";
import type { Pixels } from "../../../base/records.js";
import { denseOf, depthOf, normOf, type Tower, weightsOf } from "../tower.js";
import { poolingLayers, visionShape } from "../vision-graphs.js";
import type { Dialect } from "./providers.js";

/** Raise this when the graph changes, so that cached ones and their verdicts are made again. */
const GRAPH_VERSION = 2;

export function deviceFolder(tower: Tower, cacheDir: string): string {
  return join(cacheDir, "graphs", `device-v${GRAPH_VERSION}-${tower.key.slice(0, 16)}`);
}

export function graphPath(tower: Tower, { operators, batch, isFixed }: Dialect, cacheDir: string): string {
  return join(deviceFolder(tower, cacheDir), `${operators}${isFixed ? `-${batch}` : ""}.onnx`);
}

/**
 * The fp32 backbone for a batch: from `tiles` [photos × patches, 3 × patch²] to `logits` [photos × patches, heads],
 * `values` [photos × patches, width] and `affinity` [photos, patches, patches]. No tensor has over four axes.
 */
export function deviceGraph(tower: Tower, { operators, batch, isFixed }: Dialect): Graph {
  const { size, grid, width } = visionShape(tower);
  const patches = grid * grid;
  const graph = new Graph();
  const byPhoto = (x: Value, ...rest: number[]) => graph.reshape(x, isFixed ? batch : -1, patches, ...rest);
  const flat = (x: Value) => graph.reshape(x, isFixed ? batch * patches : -1, width);
  const dense = (x: Value, name: string) => floatProduct(graph, x, denseOf(tower, name));
  const norm = (x: Value, name: string) => layerNorm(graph, x, normOf(tower, name));

  function attend(qkv: Value[]): Value {
    if (operators === "fused") {
      const sequences = qkv.map((part) => byPhoto(part, width));
      return graph.op("MultiHeadAttention", sequences, { num_heads: tower.heads });
    }
    const headWidth = width / tower.heads;
    const [q, k, v] = qkv.map((part) => byPhoto(part, tower.heads, headWidth));
    const queries = graph.transpose(graph.op("Mul", [q, graph.scalar(headWidth ** -0.5)]), 0, 2, 1, 3);
    const attention = graph.op("Softmax", [graph.op("MatMul", [queries, graph.transpose(k, 0, 2, 3, 1)])]);
    return graph.transpose(graph.op("MatMul", [attention, graph.transpose(v, 0, 2, 1, 3)]), 0, 2, 1, 3);
  }

  const tiles = graph.input("tiles", [isFixed ? batch * patches : "rows", 3 * (size / grid) ** 2]);
  const positions = graph.constant(weightsOf(tower, "embeddings.position_embedding.weight"), [patches, width]);
  let x = flat(graph.op("Add", [byPhoto(dense(tiles, "embeddings.patch_embedding"), width), positions]));
  for (let block = 0; block < depthOf(tower); block++) {
    const at = `encoder.layers.${block}`;
    const normed = norm(x, `${at}.layer_norm1`);
    const attended = attend(["q", "k", "v"].map((part) => dense(normed, `${at}.self_attn.${part}_proj`)));
    x = graph.op("Add", [x, dense(flat(attended), `${at}.self_attn.out_proj`)]);
    const wide = dense(norm(x, `${at}.layer_norm2`), `${at}.mlp.fc1`);
    const active = operators === "fused" ? graph.op("FastGelu", [wide]) : addGelu(graph, wide);
    x = graph.op("Add", [x, dense(active, `${at}.mlp.fc2`)]);
  }

  const tokens = norm(x, "post_layernorm");
  const layers = poolingLayers(tower);
  const values = floatProduct(graph, tokens, layers.values);
  // Core ML has no ReduceL2.
  const lengths = graph.op("Sqrt", [graph.reduce("Sum", graph.op("Mul", [values, values]), 1)]);
  const directions = byPhoto(graph.op("Div", [values, lengths]), width);
  graph.output("logits", floatProduct(graph, tokens, layers.probe));
  graph.output("values", values);
  graph.output("affinity", graph.op("MatMul", [directions, graph.transpose(directions, 0, 2, 1)]));
  return graph;
}

/** The tanh GELU, as x σ(2u) with u = √(2/π) (x + 0.044715 x³), since ½ (1 + tanh u) = σ(2u). */
function addGelu(graph: Graph, x: Value): Value {
  const gain = 2 * Math.sqrt(2 / Math.PI);
  const curve = graph.op("Mul", [graph.op("Mul", [x, x]), graph.scalar(0.044715 * gain)]);
  const twiceU = graph.op("Mul", [x, graph.op("Add", [curve, graph.scalar(gain)])]);
  return graph.op("Mul", [x, graph.op("Sigmoid", [twiceU])]);
}

/**
 * Writes a photo as the graph's `tiles`: [patches, channel, row, column], from −1 to 1. It is done here since
 * not every provider takes bytes, or a tensor of six axes.
 */
export function writeTiles({ size, data }: Pixels, grid: number, tiles: Float32Array): void {
  const patch = size / grid;
  let at = 0;
  for (let tile = 0; tile < grid * grid; tile++) {
    const corner = (Math.floor(tile / grid) * size + (tile % grid)) * patch;
    for (let channel = 0; channel < 3; channel++) {
      for (let row = 0; row < patch; row++) {
        const start = (corner + row * size) * 3 + channel;
        for (let column = 0; column < patch; column++) tiles[at++] = data[start + 3 * column] / 127.5 - 1;
      }
    }
  }
}
