import { stat } from "node:fs/promises";
import type { Catalogue } from "../catalogue/catalogue.js";
import { mapAhead, Pending } from "../core/concurrency.js";
import { digestOf } from "../core/digest.js";
import { readError, toErrorRecord } from "../core/errors.js";
import { rethrowIfFatal } from "../keywords/changes.js";
import { noticeRemovals, readOwnerKeywords } from "../keywords/owner.js";
import type { Pause } from "../train/probe.js";
import { pathOf } from "../vocabulary/keyword.js";
import { keyOf } from "../vocabulary/words.js";
import type { LearnOptions } from "./learn-types.js";
import type { Failure } from "./types.js";

const READ_AT_ONCE = 4;

/** What the owner has said of one word. Pictures are places in `Labels.pictures`, and may be listed twice. */
export interface Said {
  path: string[];
  /** Set for corrections to a word of the vocabulary. */
  entry?: string;
  examples: number[];
  rejections: number[];
}

export interface Labels {
  /** Each once, however many copies it has, in an order that the seed and their fingerprints decide. */
  pictures: { id: number; fingerprint: string; keyworded: boolean; unread: boolean }[];
  words: Said[];
  failures: Failure[];
}

/** Reads the owner's keywords and corrections. `known` has the ids of the words that the tagger has without learning. */
export async function readLabels(
  catalogue: Catalogue,
  known: ReadonlySet<string>,
  options: LearnOptions,
  pause: Pause,
): Promise<Labels> {
  const pictures = await picturesOf(catalogue, options.seed ?? 0, pause);
  const placeOf = new Map(pictures.map(({ fingerprint }, place) => [fingerprint, place]));
  const words = new Map<string, Said>();
  const note = (path: string[], list: "examples" | "rejections", picture: number, entry?: string) => {
    const key = JSON.stringify(entry ?? path.map(keyOf));
    const word = words.get(key) ?? { path, entry, examples: [], rejections: [] };
    words.set(key, word);
    if (word[list].at(-1) !== picture) word[list].push(picture);
  };
  const noteExample = (path: string[], picture: number) => {
    for (const depth of path.keys()) note(path.slice(0, depth + 1), "examples", picture);
  };

  const ids = catalogue.photos.ids();
  for (let at = 0; at < ids.length; at += 200) {
    await noticeRemovals(catalogue, catalogue.photos.readable(ids.slice(at, at + 200)), options.signal);
    await pause();
  }
  const failures: Failure[] = [];
  const read = async (id: number) => {
    const photo = catalogue.photos.get(id);
    const place = photo?.status === "ok" ? placeOf.get(photo.fingerprint) : undefined;
    if (photo?.status !== "ok" || place === undefined || photo.source.kind !== "folder") return undefined;
    try {
      await stat(photo.path).catch((cause) => Promise.reject(readError(photo.path, cause)));
      return { place, paths: await readOwnerKeywords(catalogue, photo) };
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

  for (const { fingerprint, tag, verdict } of catalogue.tags.corrections()) {
    const place = placeOf.get(fingerprint);
    if (place === undefined) continue;
    const whole = [...tag.parents.toReversed(), tag.name];
    // A learned or typed word's id is its path as the owner has it, without the built-in words above that.
    const path = !known.has(tag.id) && pathOf(tag.id).length > 1 ? pathOf(tag.id) : whole;
    if (known.has(tag.id)) note(path, verdict === "accepted" ? "examples" : "rejections", place, tag.id);
    else if (verdict === "accepted") noteExample(path, place);
    else note(path, "rejections", place);
  }
  return { pictures, words: withFlatWordsPlaced([...words.values()]), failures };
}

/** Those in use that have a bag from the catalogue's model. */
async function picturesOf(catalogue: Catalogue, seed: number, pause: Pause): Promise<Labels["pictures"]> {
  const rows = catalogue.database.tuples<[number, string]>(
    "id, fingerprint",
    "pictures WHERE model = ? AND unused_since IS NULL AND id IN (SELECT picture FROM embeddings)",
    catalogue.setting<string>("model") ?? "",
  );
  const ranks = new Float64Array(rows.length);
  for (const [at, [, fingerprint]] of rows.entries()) {
    ranks[at] = Number.parseInt(digestOf([seed, fingerprint]).slice(0, 13), 16);
    await pause();
  }
  return [...rows.keys()]
    .sort((a, b) => ranks[a] - ranks[b])
    .map((at) => ({ id: rows[at][0], fingerprint: rows[at][1], keyworded: false, unread: false }));
}

/** `Rex` on some photos is the `Pets|Rex` of others, if only one path ends so. */
function withFlatWordsPlaced(words: Said[]): Said[] {
  const byName = new Map<string, Said | undefined>();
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
    home.rejections = home.rejections.concat(flat.rejections);
    for (const depth of home.path.keys()) {
      const level = byPath.get(keyOf(home.path.slice(0, depth + 1).join("|")));
      if (level) level.examples = level.examples.concat(flat.examples);
    }
    return false;
  });
}
