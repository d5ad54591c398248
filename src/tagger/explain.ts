import { decodePhoto, type PhotoSource } from "../image/decode.js";
import { entryNamed } from "../vocabulary/vocabulary.js";
import type { Engine } from "./engine.js";
import { requestOf } from "./request.js";
import type { ChoiceOptions } from "./types.js";

/** A photo's tags with the shortlist behind them, and where each of `words` fits, in the vocabulary or not. */
export async function explainPhoto(
  engine: Engine,
  source: PhotoSource,
  words: readonly string[],
  options: ChoiceOptions,
) {
  const vocabulary = await engine.vocabulary(options);
  const { pixels, warnings, blank } = await decodePhoto(source, engine.size);
  if (blank) return { warnings, tags: [], shortlist: [], words: [] };
  const bag = await engine.encode(pixels);
  const { tags, shortlist = [] } = await engine.judge(bag, vocabulary, {
    ...requestOf(options, vocabulary),
    explain: true,
  });
  const find = async (word: string) => {
    const isKnown = entryNamed(vocabulary.vocabulary)(word) >= 0;
    const home = isKnown ? vocabulary : await engine.vocabulary({ tags: [word], language: options.language });
    const { locations } = await engine.judge(bag, home, {
      ...requestOf(options),
      locate: [entryNamed(home.vocabulary)(word)],
    });
    return { word, ...locations[0] };
  };
  return { warnings, tags, shortlist, words: await Promise.all(words.map(find)) };
}
