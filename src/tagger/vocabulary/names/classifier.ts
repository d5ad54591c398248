import { packagePath } from "../../../base/files.js";
import { dot, rowOf } from "../../../base/math/vectors.js";
import { readTensor, readTensorIndex } from "../../../base/safetensors.js";
import type { NameOdds } from "./names.js";

/** A logistic regression on a keyword's text vector, made by scripts/fit-names.js. Its `weights` end in a bias. */
export const NAME_CLASSIFIER = packagePath("assets/names.safetensors");

/** The classifier suits one text tower. With another it has no opinion, and gives even odds. */
export function nameOddsFor(textKey: string, embed: (senses: string[][]) => Promise<Float32Array>): NameOdds {
  return async (texts) => {
    const file = await readTensorIndex(NAME_CLASSIFIER);
    if (file.metadata.text_model !== textKey) return texts.map(() => 0);
    const weights = readTensor(file, "weights");
    const vectors = await embed(texts.map((text) => [text]));
    const dim = weights.length - 1;
    return texts.map((_, row) => dot(rowOf(vectors, row, dim), weights) + weights[dim]);
  };
}
