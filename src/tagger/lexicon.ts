import { join } from "node:path";
import { packagePath, readText } from "../base/files.js";
import { readTensorIndex, type TensorFile } from "../base/safetensors.js";
import { BACKGROUND_VERSION, type Lexicon } from "./model/profile.js";
import { findVectorFile, senseKey, writeVectorFile } from "./model/vector-file.js";
import { inThread } from "./thread.js";
import { builtIn } from "./vocabulary/built-in.js";
import { contentLines } from "./vocabulary/words.js";
import type { WordEmbedder } from "./word-embedder.js";

/** The shipped files if they fit this text tower and vocabulary, else ones that are made once and kept in `folder`. */
export async function openLexicon(
  textKey: string,
  embedder: WordEmbedder,
  folder: string,
  signal?: AbortSignal,
): Promise<Lexicon> {
  const placesOf = (name: string) => [packagePath("assets"), folder].map((each) => join(each, `${name}.safetensors`));

  async function background(): Promise<TensorFile> {
    const places = placesOf("background");
    for (const path of places) {
      const file = await readTensorIndex(path).catch(() => undefined);
      if (file?.metadata.text_model === textKey && file.metadata.version === BACKGROUND_VERSION) return file;
    }
    const words = contentLines(await readText(packagePath("assets/background-words.txt"), 1)).map(({ text }) => [text]);
    const vectors = await embedder.embed(words, signal);
    await inThread((thread) => thread.call("saveBackground", places[1], textKey, vectors, embedder.dim));
    return readTensorIndex(places[1]);
  }

  async function concepts(): Promise<TensorFile> {
    const places = placesOf("concepts");
    const senses = (await builtIn()).concepts.map(({ prompts }) => prompts);
    const keys = senses.map(senseKey).join();
    const [shipped, made] = await Promise.all(places.map((path) => findVectorFile(path, textKey)));
    const fitting = [shipped, made].find((file) => file?.keys.join() === keys);
    if (fitting) return fitting;
    await writeVectorFile(places[1], textKey, senses, (missing) => embedder.embed(missing, signal), made ?? shipped);
    return readTensorIndex(places[1]);
  }

  return { background: await background(), concepts: await concepts() };
}
