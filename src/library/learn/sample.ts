import { mapAhead, Pending } from "../../base/concurrency.js";
import { zeros } from "../../base/math/matrix.js";
import { normalise } from "../../base/math/vectors.js";
import { wholeOf } from "../../tagger/encode/bag.js";
import type { Engine } from "../../tagger/engine.js";
import type { ReadyVocabulary } from "../../tagger/score/vocabularies.js";
import type { Catalogue } from "../catalogue/catalogue.js";
import type { ProbeLabels } from "./cross-validate.js";
import type { Labels, WordLabels } from "./labels.js";
import { type Checkpoint, type FeatureSpace, featureSpaceOf } from "./probe.js";
import type { LearnOptions } from "./types.js";

/** Pictures taken whatever was said of them. */
const BACKGROUND = 10_000;
/** The words share this many examples, each having from the first to the second of the next. */
const EXAMPLES = 20_000;
const [MIN_EACH, MAX_EACH] = [40, 150];
/** A confidence of 0 or 1 has no log-odds. */
const MAX_LOGIT = 30;

/** The pictures that are learned from, as the rows of a space. */
export interface Sample {
  space: FeatureSpace;
  /** Each row's place among the labels' pictures, and the reverse. */
  places: number[];
  rowAt: Map<number, number>;
  /** The tagger's own log-odds for each row, by entry. */
  logits: Map<number, Float32Array>;
  lessonOf(word: WordLabels): Pick<ProbeLabels, "examples" | "rejections" | "standsFor" | "keyworded">;
}

/** Takes some of each word's pictures and an even share of the rest, and has the tagger score them for `entries`. */
export async function takeSample(
  catalogue: Catalogue,
  engine: Engine,
  base: ReadyVocabulary,
  { pictures, words }: Pick<Labels, "pictures" | "words">,
  entries: readonly number[],
  { signal, onProgress }: LearnOptions,
  pause: Checkpoint,
): Promise<Sample> {
  const most = Math.max(MIN_EACH, Math.min(MAX_EACH, Math.floor(EXAMPLES / words.length)));
  const chosen = new Set(
    words.flatMap(({ examples, rejections }) => [...examples.slice(0, most), ...rejections.slice(0, most)]),
  );
  for (const place of await stillTagged(catalogue, { pictures, words }, most, pause)) chosen.add(place);
  // Keywords that could not be read are not missing.
  const rest = [...pictures.keys()].filter((place) => !chosen.has(place) && !pictures[place].unread);
  const places = [...chosen, ...rest.slice(0, BACKGROUND)].sort((a, b) => a - b);
  const share = Math.max(1, rest.length / BACKGROUND);
  const counts = Float32Array.from(places, (place) => (pictures[place].unread ? 0 : chosen.has(place) ? 1 : share));
  const keyworded = Uint8Array.from(places, (place) => Number(pictures[place].keyworded));

  const wholes = zeros(places.length, engine.embedder.dim);
  const logits = new Map(entries.map((entry) => [entry, new Float32Array(places.length)]));
  const score = async ([row, place]: [number, number]) => {
    const bag = catalogue.pictures.get(pictures[place].id)?.bag as Uint8Array;
    wholes.data.set(normalise(Float32Array.from(wholeOf(bag))), row * wholes.columns);
    if (logits.size === 0) return;
    const { confidences = [] } = await engine.score(bag, base, { scores: true }, signal);
    for (const [entry, column] of logits) {
      const logit = Math.log(confidences[entry] / (1 - confidences[entry]));
      column[row] = Math.max(-MAX_LOGIT, Math.min(MAX_LOGIT, logit));
    }
  };
  const pending = new Pending();
  let done = 0;
  try {
    for await (const _ of mapAhead(places.entries(), 2 * engine.threads + 2, (each) => pending.add(score(each)))) {
      onProgress?.({ stage: "scoring", done: ++done, total: places.length });
      await pause();
    }
  } finally {
    await pending.settled();
  }

  const rowAt = new Map(places.map((place, row) => [place, row]));
  const rowsOf = (some: readonly number[]) => some.flatMap((place) => rowAt.get(place) ?? []);
  const lessonOf = (word: WordLabels) => {
    const [examples, rejections] = [rowsOf(word.examples), rowsOf(word.rejections)];
    // With only some of its examples, a word is set against as small a part of the rest.
    const taken = Math.min(most, examples.length) / word.examples.length || 1;
    const standsFor = counts.map((count) => count * taken);
    for (const row of [...examples, ...rejections]) standsFor[row] = 0;
    return { examples: examples.slice(0, most), rejections: rejections.slice(0, most), standsFor, keyworded };
  };
  return { space: featureSpaceOf(wholes), places, rowAt, logits, lessonOf };
}

/** Some pictures that have a tag which was rejected elsewhere. An even share of a large library would miss a rare tag. */
async function stillTagged(
  { tags }: Catalogue,
  { pictures, words }: Pick<Labels, "pictures" | "words">,
  most: number,
  pause: Checkpoint,
): Promise<number[]> {
  const rejected = new Set(words.flatMap(({ entry, rejections }) => (rejections.length > 0 ? [entry] : [])));
  const placeOf = new Map(pictures.map(({ id }, place) => [id, place]));
  const found: number[] = [];
  for (const [row, { id }] of tags.words()) {
    if (!rejected.has(id)) continue;
    const places = tags.picturesWith(row).flatMap(([picture]) => placeOf.get(picture) ?? []);
    found.push(...places.sort((a, b) => a - b).slice(0, most));
    await pause();
  }
  return found;
}
