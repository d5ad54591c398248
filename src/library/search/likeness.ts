import type { Catalogue } from "../catalogue/catalogue.js";
import { NONE, type Scores } from "./snapshot.js";

/** The whole photos of a catalogue's bags, held in memory at a byte for each dimension. */
export class Embeddings {
  readonly #blocks: { ids: number[]; vectors: Int8Array; lengths: Float32Array }[] = [];

  constructor(catalogue: Catalogue) {
    for (const { ids, vectors } of catalogue.pictures.embeddings(catalogue.setting("model") ?? "")) {
      const dim = vectors.length / ids.length;
      const lengths = new Float32Array(ids.length);
      for (let row = 0; row < ids.length; row++) {
        let sum = 0;
        for (let i = row * dim; i < (row + 1) * dim; i++) sum += vectors[i] * vectors[i];
        lengths[row] = Math.sqrt(sum) || 1;
      }
      this.#blocks.push({ ids, vectors, lengths });
    }
  }

  /** The cosine of a unit vector with each picture that has a score in `among`. */
  cosines(vector: Float32Array, among: Scores): Scores {
    const scores = new Float32Array(among.length).fill(NONE);
    const dim = vector.length;
    for (const { ids, vectors, lengths } of this.#blocks) {
      for (let row = 0; row < ids.length; row++) {
        if (!(among[ids[row]] > NONE)) continue;
        // Two sums, so that one addition need not wait for the last. A bag's dimension is even.
        let even = 0;
        let odd = 0;
        for (let i = 0, at = row * dim; i < dim; i += 2, at += 2) {
          even += vector[i] * vectors[at];
          odd += vector[i + 1] * vectors[at + 1];
        }
        scores[ids[row]] = (even + odd) / lengths[row];
      }
    }
    return scores;
  }
}
