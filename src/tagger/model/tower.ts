import { FewtagsError } from "../../base/errors.js";
import { concatenate } from "../../base/math/vectors.js";
import type { Graph, Value } from "../../base/onnx/graph.js";
import type { Dense, Norm, Product } from "../../base/onnx/products.js";
import { readTensor, type TensorFile } from "../../base/safetensors.js";

/** One of SigLIP's two transformers. Plain data, so it can be sent to a worker. */
export interface Tower {
  /** The SHA-256 of its tensors. */
  id: string;
  /** Names what is cached for it, so it also follows the settings that change its output. */
  key: string;
  prefix: "vision_model" | "text_model";
  file: TensorFile;
  heads: number;
}

function fullName({ file, prefix }: Tower, name: string): string {
  if (`${prefix}.${name}` in file.tensors) return `${prefix}.${name}`;
  throw new FewtagsError("INVALID_MODEL", `${file.path} has no tensor ${prefix}.${name}, so it is not a SigLIP model`);
}

export function shapeOf(tower: Tower, name: string): number[] {
  return tower.file.tensors[fullName(tower, name)].shape;
}

export function weightsOf(tower: Tower, name: string, row?: number): Float32Array {
  return readTensor(tower.file, fullName(tower, name), row);
}

export function normOf(tower: Tower, name: string): Norm {
  return { weight: weightsOf(tower, `${name}.weight`), bias: weightsOf(tower, `${name}.bias`) };
}

export function denseOf(tower: Tower, name: string): Dense {
  return { name, ...normOf(tower, name) };
}

export function depthOf({ file, prefix }: Tower): number {
  let depth = 0;
  while (`${prefix}.encoder.layers.${depth}.mlp.fc1.weight` in file.tensors) depth++;
  return depth;
}

/** `x + fc2(gelu(fc1(norm(x))))`. */
export function addMlp(graph: Graph, x: Value, tower: Tower, names: { norm: string; mlp: string }, product: Product) {
  const wide = product(graph, x, { ...denseOf(tower, `${names.mlp}.fc1`), norm: normOf(tower, names.norm) });
  const fc2 = { ...denseOf(tower, `${names.mlp}.fc2`), followsGelu: true };
  return graph.op("Add", [x, product(graph, graph.op("FastGelu", [wide]), fc2)]);
}

/** Adds the first `depth` pre-norm blocks. `x` is [sequences × tokens, width], and so is the result. */
export function addBlocks(graph: Graph, input: Value, tower: Tower, product: Product, depth = depthOf(tower)): Value {
  const [tokens] = shapeOf(tower, "embeddings.position_embedding.weight");
  return addSteps(graph, input, tower, product, { from: 0, to: 2 * depth, sequences: [-1, tokens] });
}

/** A stretch of a tower. Each block is two steps: its attention, then its MLP. */
export interface Steps {
  from: number;
  /** The first step that is left out. */
  to: number;
  /** How the rows divide, as [sequences, tokens]. One of the two may be −1. */
  sequences: [number, number];
  /** [1, 1, tokens, tokens], added to the attention's logits. */
  bias?: Value;
}

export function addSteps(graph: Graph, input: Value, tower: Tower, product: Product, steps: Steps): Value {
  let x = input;
  for (let step = steps.from; step < steps.to; step++) {
    const at = `encoder.layers.${step >> 1}`;
    x =
      step % 2 === 0
        ? addAttention(graph, x, tower, at, product, steps)
        : addMlp(graph, x, tower, { norm: `${at}.layer_norm2`, mlp: `${at}.mlp` }, product);
  }
  return x;
}

function addAttention(graph: Graph, x: Value, tower: Tower, at: string, product: Product, { sequences, bias }: Steps) {
  const parts = ["q", "k", "v"].map((part) => denseOf(tower, `${at}.self_attn.${part}_proj`));
  const width = parts[0].bias.length;
  const joined = product(graph, x, {
    name: `${at}.self_attn.qkv`,
    weight: concatenate(parts.map((part) => part.weight)),
    bias: concatenate(parts.map((part) => part.bias)),
    norm: normOf(tower, `${at}.layer_norm1`),
  });
  const qkv = graph.opWithOutputs("Split", [graph.reshape(joined, ...sequences, 3 * width)], 3, {
    axis: 2,
    num_outputs: 3,
  });
  const attended = graph.op("MultiHeadAttention", bias ? [...qkv, "", "", bias] : qkv, { num_heads: tower.heads });
  const projected = product(graph, graph.reshape(attended, -1, width), denseOf(tower, `${at}.self_attn.out_proj`));
  return graph.op("Add", [x, projected]);
}
