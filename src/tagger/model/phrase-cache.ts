import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { digestOf } from "../../base/digest.js";
import { bytesOf, writeWhole } from "../../base/files.js";
import { PRIVATE_CACHES } from "../../base/options/folders.js";

/** The texts whose mean embedding stands for a phrase. More templates measured no better. */
export function promptsFor(phrase: string): string[] {
  return [phrase, `a photo of a ${phrase}.`];
}

/** The mean vectors of lists of prompts on disk, one file each, so that any number of processes can share them. */
export class PhraseCache {
  readonly #folder: string;
  readonly #dim: number;

  constructor(cacheDir: string, textKey: string, dim: number) {
    this.#folder = join(cacheDir, PRIVATE_CACHES.words, textKey.slice(0, 16));
    this.#dim = dim;
  }

  async get(prompts: readonly string[]): Promise<Float32Array | undefined> {
    const bytes = await readFile(this.#pathOf(prompts)).catch(() => undefined);
    return bytes?.length === 4 * this.#dim ? new Float32Array(Uint8Array.from(bytes).buffer) : undefined;
  }

  set(prompts: readonly string[], vector: Float32Array): Promise<void> {
    return writeWhole(this.#pathOf(prompts), bytesOf(vector), { isPrivate: true });
  }

  #pathOf(prompts: readonly string[]): string {
    return join(this.#folder, digestOf(prompts.map((prompt) => prompt.toLowerCase())));
  }
}
