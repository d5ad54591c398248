import { stat } from "node:fs/promises";
import { digestOf } from "../core/digest.js";
import { RecentMap } from "../core/recent-map.js";
import { loadVocabulary, type Vocabulary, type VocabularyOptions } from "../vocabulary/vocabulary.js";

/** A vocabulary with vectors for its own phrases. Plain data, so it can be sent to a worker. */
export interface ReadyVocabulary {
  key: string;
  vocabulary: Vocabulary;
  /** [phrases, dim]. */
  vectors: Float32Array;
}

export const KEPT_VOCABULARIES = 8;

/** Prepares each vocabulary once, and again when one of its files changes. */
export class Vocabularies {
  readonly #recent = new RecentMap<Promise<ReadyVocabulary>>(KEPT_VOCABULARIES);

  constructor(private readonly embed: (senses: string[][]) => Promise<Float32Array>) {}

  async get(options: VocabularyOptions): Promise<ReadyVocabulary> {
    const { tags, vocabulary: file, add, addFile, block, blockFile, language, intimate } = options;
    const files = [file, addFile, blockFile, language];
    const key = digestOf([tags, add, block, intimate, files, await Promise.all(files.map(stateOf))]);
    const known = this.#recent.get(key);
    if (known) return known;
    const ready = loadVocabulary(options).then(async (vocabulary) => ({
      key,
      vocabulary,
      vectors: await this.embed(vocabulary.phrases),
    }));
    this.#recent.set(key, ready);
    ready.catch(() => this.#recent.delete(key));
    return ready;
  }
}

async function stateOf(path: string | undefined): Promise<number[] | undefined> {
  const status = path === undefined ? undefined : await stat(path).catch(() => undefined);
  return status && [status.ino, status.size, status.mtimeMs];
}
