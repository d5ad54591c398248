import { createReadStream } from "node:fs";
import { join } from "node:path";
import { bytesOf, writeWhole } from "../../base/files.js";
import type { Tensors } from "../../base/onnx/tape.js";
import { safetensorsHeader } from "../../base/safetensors.js";
import type { TextFiles } from "./model.js";
import { depthOf, shapeOf, type Tower } from "./tower.js";
import { visionShape } from "./vision-graphs.js";

/**
 * Writes a model folder, with `changed` in place of the vision tensors of those names. The text tower is copied byte
 * for byte, so its checksum stays the same, and with it the word vectors that are shipped or cached.
 */
export async function saveModel(folder: string, vision: Tower, changed: Tensors, text: TextFiles): Promise<void> {
  const parts = [text.tower, vision].flatMap(({ file, prefix }) =>
    Object.entries(file.tensors)
      .filter(([name]) => name.startsWith(prefix))
      .sort((a, b) => a[1].start - b[1].start)
      .map(([name, entry]) => ({ name, ...entry, path: file.path, bytes: entry.end - entry.start })),
  );
  async function* content() {
    yield safetensorsHeader(parts, { format: "pt" });
    for (const { name, path, start, end } of parts) {
      const tensor = name.startsWith(vision.prefix) ? changed[name.slice(vision.prefix.length + 1)] : undefined;
      if (tensor) yield bytesOf(tensor.data);
      else yield* createReadStream(path, { start, end: end - 1, highWaterMark: 1 << 20 });
    }
  }
  const sizesOf = (tower: Tower) => {
    const [intermediate_size, hidden_size] = shapeOf(tower, "encoder.layers.0.mlp.fc1.weight");
    return { hidden_size, intermediate_size, num_hidden_layers: depthOf(tower), num_attention_heads: tower.heads };
  };
  const { size, grid } = visionShape(vision);
  const [[vocab_size], [max_position_embeddings]] = ["token", "position"].map((kind) =>
    shapeOf(text.tower, `embeddings.${kind}_embedding.weight`),
  );
  const config = {
    model_type: "siglip",
    vision_config: { ...sizesOf(vision), image_size: size, patch_size: size / grid },
    text_config: { ...sizesOf(text.tower), vocab_size, max_position_embeddings, pad_token_id: text.padToken },
  };
  await writeWhole(join(folder, "model.safetensors"), content());
  await writeWhole(join(folder, "tokenizer.json"), createReadStream(text.tokenizerPath));
  await writeWhole(join(folder, "config.json"), `${JSON.stringify(config, null, 2)}\n`);
}
