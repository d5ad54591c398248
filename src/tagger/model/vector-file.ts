import { digestOf } from "../../base/digest.js";
import { largestMagnitude, meanRow, normalise, rowOf } from "../../base/math/vectors.js";
import { readTensor, readTensorIndex, type TensorFile, writeTensors } from "../../base/safetensors.js";
import { promptsFor } from "./phrase-cache.js";

/*
 * Text vectors in a safetensors file. A row is `centre + codes × scales`, with 8-bit codes. The metadata names the
 * text tower, and what each row stands for by a digest of its prompts.
 */
const VERSION = "1";

export function senseKey(phrases: readonly string[]): string {
  return digestOf(phrases.flatMap(promptsFor)).slice(0, 10);
}

/** The index of a vector file, if there is one that was made with this text tower. */
export async function findVectorFile(
  path: string,
  textKey: string,
): Promise<(TensorFile & { keys: string[] }) | undefined> {
  const file = await readTensorIndex(path).catch(() => undefined);
  if (file?.metadata.version !== VERSION || file.metadata.text_model !== textKey) return undefined;
  return { ...file, keys: file.metadata.senses.split(" ") };
}

/** [senses, dim], unit-length rows. */
export function readVectors(file: TensorFile): Float32Array {
  const [centre, vectors, scales] = ["centre", "codes", "scales"].map((name) => readTensor(file, name));
  for (const [index, scale] of scales.entries()) {
    const row = rowOf(vectors, index, centre.length);
    for (let i = 0; i < row.length; i++) row[i] = centre[i] + row[i] * scale;
    normalise(row);
  }
  return vectors;
}

/** Saves a vector for each sense. Rows that `earlier` has are kept bit for bit, and `embed` gives the rest. */
export async function writeVectorFile(
  path: string,
  textKey: string,
  senses: readonly string[][],
  embed: (senses: string[][]) => Promise<Float32Array>,
  earlier?: TensorFile & { keys: string[] },
): Promise<void> {
  const keys = senses.map(senseKey);
  const known = new Map(earlier?.keys.map((key, row) => [key, row]));
  const missing = senses.filter((_, index) => !known.has(keys[index]));
  const fresh = await embed(missing);
  const old = earlier && { codes: readTensor(earlier, "codes"), scales: readTensor(earlier, "scales") };
  const centre = earlier ? readTensor(earlier, "centre") : meanRow(fresh, fresh.length / missing.length);
  const dim = centre.length;
  const codes = new Int8Array(keys.length * dim);
  const scales = new Float32Array(keys.length);
  let next = 0;
  for (const [index, key] of keys.entries()) {
    const row = known.get(key);
    if (old && row !== undefined) {
      scales[index] = old.scales[row];
      codes.set(rowOf(old.codes, row, dim), index * dim);
    } else {
      const offset = rowOf(fresh, next++, dim).map((value, i) => value - centre[i]);
      scales[index] = largestMagnitude(offset) / 127;
      codes.set(
        offset.map((value) => Math.round(value / scales[index])),
        index * dim,
      );
    }
  }
  const tensors = {
    centre: { data: centre, shape: [dim] },
    scales: { data: scales, shape: [keys.length] },
    codes: { data: codes, shape: [keys.length, dim] },
  };
  await writeTensors(path, tensors, { version: VERSION, text_model: textKey, senses: keys.join(" ") });
}
