import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { Tokenizer } from "@huggingface/tokenizers";
import { FewtagsError, messageOf } from "../../base/errors.js";
import { Graph } from "../../base/onnx/graph.js";
import { cacheGraph } from "../../base/onnx/graph-cache.js";
import { floatProduct } from "../../base/onnx/products.js";
import { openSession } from "../../base/onnx/session.js";
import type { TextFiles } from "./model.js";
import { layerOf, shapeOf, type Tower, weightsOf } from "./tower.js";
import { addEncoder, addPositions, graphBackend, packedAttention } from "./transformer.js";

export interface TextEncoder {
  /** Token ids, cut or padded to the model's length. */
  tokenise(text: string): number[];
  /** [texts, dim], unit-length rows. */
  embed(texts: string[]): Promise<Float32Array>;
  release(): Promise<void>;
}

/** From token `rows` [texts × length, width] to `embeddings`. SigLIP uses no attention mask, and the last position. */
function textGraph(tower: Tower): Graph {
  const [length, width] = shapeOf(tower, "embeddings.position_embedding.weight");
  const graph = new Graph();
  const tokens = graph.reshape(addPositions(graph, tower, graph.input("rows", ["texts", length, width])), -1, width);
  const attention = packedAttention(graph, floatProduct, tower, [-1, length]);
  const states = graph.reshape(addEncoder(graphBackend(graph), attention, tower, tokens), -1, length, width);
  const last = graph.reshape(graph.op("Gather", [states, graph.integers(length - 1)], { axis: 1 }), -1, width);
  const head = { ...layerOf(tower, "head"), norm: layerOf(tower, "final_layer_norm") };
  graph.output("embeddings", graph.unit(floatProduct(graph, last, head)));
  return graph;
}

async function readTokenizer({ tokenizerPath, padToken }: TextFiles) {
  try {
    const definition = JSON.parse(await readFile(tokenizerPath, "utf8"));
    return { tokenizer: new Tokenizer(definition, {}), padding: Number(definition.padding?.pad_id ?? padToken) };
  } catch (cause) {
    throw new FewtagsError("INVALID_MODEL", `cannot use ${tokenizerPath}: ${messageOf(cause)}`, { cause });
  }
}

/** Blocks its thread, so it belongs in a worker. */
export async function openTextEncoder(files: TextFiles, cacheDir: string, threads: number): Promise<TextEncoder> {
  const { tower } = files;
  const [length, width] = shapeOf(tower, "embeddings.position_embedding.weight");
  const path = join(cacheDir, "graphs", `text-v1-${tower.key.slice(0, 16)}.onnx`);
  await cacheGraph(path, () => textGraph(tower));
  // Parsing the tokenizer takes hundreds of megabytes, so it waits until the conversion has let go of its own.
  const { tokenizer, padding } = await readTokenizer(files);
  const session = await openSession(path, threads);

  const tokenise = (text: string) => {
    const { ids } = tokenizer.encode(text.toLowerCase());
    const kept = ids.length > length ? [...ids.slice(0, length - 1), ...ids.slice(-1)] : ids;
    return Array.from({ length }, (_, position) => kept[position] ?? padding);
  };
  return {
    tokenise,
    async embed(texts) {
      // The token table is most of the tower, so its rows are read from disk as needed.
      const data = new Float32Array(texts.length * length * width);
      const tokens = texts.flatMap(tokenise);
      for (const token of new Set(tokens)) {
        const row = weightsOf(tower, "embeddings.token_embedding.weight", token);
        for (const [position, each] of tokens.entries()) if (each === token) data.set(row, position * width);
      }
      return (await session.run({ rows: { data, shape: [texts.length, length, width] } })).embeddings.data;
    },
    release: () => session.release(),
  };
}
