import { mapAhead, Pending } from "../../base/concurrency.js";
import { digestOf } from "../../base/digest.js";
import { toErrorRecord } from "../../base/errors.js";
import { range } from "../../base/math/vectors.js";
import { pathOf } from "../../tagger/vocabulary/keyword.js";
import { keyOf } from "../../tagger/vocabulary/words.js";
import type { Catalogue } from "../catalogue/catalogue.js";
import type { CataloguedPhoto } from "../catalogue/records.js";
import type { Failure } from "../context/types.js";
import { rethrowIfFatal } from "../keywords/changes.js";
import { assetKeywords, IMMICH } from "../sources/assets.js";
import { fileKeywords, noticeAllRemovals } from "./files.js";
import type { Checkpoint } from "./probe.js";
import type { LearnOptions } from "./types.js";

const READ_AT_ONCE = 4;

/** What the owner has said of one word. Pictures are places in `Labels.pictures`, and may be listed twice. */
export interface WordLabels {
  path: string[];
  /** Set for corrections to a word of the vocabulary. */
  entry?: string;
  /** The owner typed it as a word of their own, so it is not the built-in word that it is spelled like. */
  isTyped?: boolean;
  examples: number[];
  rejections: number[];
}

export interface Labels {
  /** Each once, however many copies it has, in an order that the seed and their fingerprints decide. */
  pictures: { id: number; fingerprint: string; keyworded: boolean; unread: boolean }[];
  words: WordLabels[];
  failures: Failure[];
}

/** For each kind of source, the owner's keywords for one of its photos, as paths. It throws if they cannot be read. */
function readersOf(catalogue: Catalogue): Record<string, (photo: CataloguedPhoto) => Promise<string[][]>> {
  return { folder: fileKeywords(catalogue), [IMMICH]: assetKeywords(catalogue) };
}

/** Reads the owner's keywords and corrections. `known` has the ids of the words that the tagger has without learning. */
export async function readLabels(
  catalogue: Catalogue,
  known: ReadonlySet<string>,
  options: LearnOptions,
  pause: Checkpoint,
): Promise<Labels> {
  const pictures = await picturesOf(catalogue, options.seed ?? 0, pause);
  const placeOf = new Map<string, number>();
  for (const [place, { fingerprint }] of pictures.entries()) {
    placeOf.set(fingerprint, place);
    await pause();
  }
  const words = new Map<string, WordLabels>();
  const note = (path: string[], list: "examples" | "rejections", picture: number, entry?: string) => {
    // Case tells the vocabulary's daisy from the owner's Daisy, and no other words apart.
    const key = JSON.stringify(entry ?? (known.has(path.join("|")) ? { id: path } : path.map(keyOf)));
    const word = words.get(key) ?? { path, entry, examples: [], rejections: [] };
    words.set(key, word);
    if (word[list].at(-1) !== picture) word[list].push(picture);
    return word;
  };
  const noteExample = (path: string[], picture: number) =>
    path.map((_, depth) => note(path.slice(0, depth + 1), "examples", picture))[path.length - 1];

  const ids = catalogue.photos.ids();
  for (const finding of await noticeAllRemovals(catalogue, ids, pause, options.signal)) options.onFinding?.(finding);
  const readers = readersOf(catalogue);
  const failures: Failure[] = [];
  const read = async (id: number) => {
    const photo = catalogue.photos.get(id);
    const place = photo?.status === "ok" ? placeOf.get(photo.fingerprint) : undefined;
    if (photo?.status !== "ok" || place === undefined) return undefined;
    try {
      return { place, paths: await readers[photo.source.kind]?.(photo) };
    } catch (cause) {
      rethrowIfFatal(catalogue, cause);
      return { place, failure: { path: photo.path, error: toErrorRecord(cause) } };
    }
  };
  const pending = new Pending();
  let done = 0;
  try {
    for await (const found of mapAhead(ids, READ_AT_ONCE, (id) => pending.add(read(id)))) {
      await pause();
      options.onProgress?.({ stage: "reading", done: ++done, total: ids.length });
      if (!found) continue;
      for (const path of found.paths ?? []) noteExample(path, found.place);
      pictures[found.place].keyworded ||= Boolean(found.paths?.length);
      pictures[found.place].unread ||= Boolean(found.failure);
      // A drive that is away is not so many bad files.
      if (!found.failure || found.failure.error.code === "FILE_NOT_FOUND") continue;
      failures.push(found.failure);
      options.onFailure?.(found.failure);
    }
  } finally {
    await pending.settled();
  }

  const corrections = catalogue.tags.corrections();
  // Renaming dog to beagle rejects the one and accepts the other, and the photo still shows a dog.
  const implied = new Set(
    corrections.flatMap(({ fingerprint, tag, verdict }) =>
      verdict === "accepted" ? tag.parents.map((parent) => `${fingerprint} ${keyOf(parent)}`) : [],
    ),
  );
  for (const { fingerprint, tag, verdict } of corrections) {
    await pause();
    const place = placeOf.get(fingerprint);
    if (place === undefined || (verdict === "rejected" && implied.has(`${fingerprint} ${keyOf(tag.name)}`))) continue;
    const whole = [...tag.parents.toReversed(), tag.name];
    // A learned or typed word's id is its path as the owner has it, without the built-in words above that.
    const path = !known.has(tag.id) && pathOf(tag.id).length > 1 ? pathOf(tag.id) : whole;
    if (known.has(tag.id)) note(path, verdict === "accepted" ? "examples" : "rejections", place, tag.id);
    else if (verdict === "accepted") Object.assign(noteExample(path, place), { path, isTyped: true });
    else note(path, "rejections", place);
  }
  return { pictures, words: withFlatWordsPlaced([...words.values()]), failures };
}

/** Those in use that have a bag from the catalogue's model. */
async function picturesOf(catalogue: Catalogue, seed: number, pause: Checkpoint): Promise<Labels["pictures"]> {
  const model = catalogue.setting<string>("model") ?? "";
  const page = `(SELECT id, fingerprint FROM embeddings CROSS JOIN pictures ON id = picture
    WHERE picture > ? AND model = ? AND unused_since IS NULL ORDER BY picture LIMIT 1000)`;
  // Sorted in 256 parts, by the first byte of the rank, so that no step is long.
  const parts = range(256).map((): { rank: string; id: number; fingerprint: string }[] => []);
  for (let after: number | undefined = 0; after !== undefined; ) {
    const rows: [number, string][] = catalogue.database.tuples("id, fingerprint", page, after, model);
    for (const [id, fingerprint] of rows) {
      const rank = digestOf([seed, fingerprint]);
      parts[Number.parseInt(rank.slice(0, 2), 16)].push({ rank, id, fingerprint });
    }
    after = rows.at(-1)?.[0];
    await pause();
  }
  const pictures: Labels["pictures"] = [];
  for (const part of parts) {
    for (const { id, fingerprint } of part.sort((a, b) => (a.rank < b.rank ? -1 : 1)))
      pictures.push({ id, fingerprint, keyworded: false, unread: false });
    await pause();
  }
  return pictures;
}

/** `Rex` on some photos is the `Pets|Rex` of others, if only one path ends so. */
function withFlatWordsPlaced(words: WordLabels[]): WordLabels[] {
  const byName = new Map<string, WordLabels | undefined>();
  for (const word of words.filter(({ path, entry }) => path.length > 1 && entry === undefined)) {
    const name = keyOf(word.path[word.path.length - 1]);
    byName.set(name, byName.has(name) ? undefined : word);
  }
  const byPath = new Map(
    words.flatMap((word) => (word.entry === undefined ? [[keyOf(word.path.join("|")), word]] : [])),
  );
  return words.filter((flat) => {
    const home = flat.path.length === 1 && flat.entry === undefined ? byName.get(keyOf(flat.path[0])) : undefined;
    if (!home) return true;
    home.isTyped ||= flat.isTyped;
    home.rejections = home.rejections.concat(flat.rejections);
    for (const depth of home.path.keys()) {
      const level = byPath.get(keyOf(home.path.slice(0, depth + 1).join("|")));
      if (level) level.examples = level.examples.concat(flat.examples);
    }
    return false;
  });
}
