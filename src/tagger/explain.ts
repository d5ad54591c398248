import { decodePhoto, type PhotoSource } from "../image/decode.js";
import { entryNamed } from "../vocabulary/vocabulary.js";
import type { Engine } from "./engine.js";
import { limitIfFeatureless } from "./featureless.js";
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
  const photo = await decodePhoto(source, engine.size);
  const { request, warnings } = limitIfFeatureless(requestOf(options, vocabulary), photo);
  if (photo.blank) return { warnings, tags: [], shortlist: [], words: [] };
  const bag = await engine.encode(photo.pixels);
  const { tags, shortlist = [] } = await engine.judge(bag, vocabulary, { ...request, explain: true });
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
