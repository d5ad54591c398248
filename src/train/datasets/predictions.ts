import { dirname } from "node:path";
import { z } from "zod";
import { readText } from "../../base/files.js";
import { parseCsv, scoresOf } from "./csv.js";
import type { Dataset, LabelledPhoto } from "./dataset.js";
import { matchPhotos } from "./match-photos.js";
import {
  cleanPath,
  cleanTag,
  datasetError,
  linesOf,
  MAX_MEGABYTES,
  parseAt,
  parseJsonLine,
  quoted,
  tagKey,
} from "./rows.js";

interface Predictions {
  /** For each photo, the data set's tags that were given, best first. */
  lists: number[][];
  /** [photos][tags], finite. */
  scores: Float32Array[];
  /** The score of every tag that was given none, which is below all others. */
  unscored: number;
  /** Listed for these photos, but not in the data set. */
  unknownTags: string[];
  /** Photos with no row, or only a failed one. Their lists are empty. */
  missingPhotos: number;
}

interface PredictedTag {
  name: string;
  /** Undefined when the data set has no such tag. */
  tag?: number;
  score?: number;
}

interface Row {
  place: string;
  image: string;
  failed?: boolean;
  predicted: PredictedTag[];
  /** [tags]: scores beyond the list, NaN where there is none. */
  scores?: Float32Array;
}

type IndexOf = (name: string) => number | undefined;

/** Well within 32-bit floats, so that there is room below the lowest. */
const score = z.number().min(-1e30).max(1e30);
const tagSchema = z.object({
  name: z.string().optional(),
  id: z.union([z.string(), z.number()]).optional(),
  confidence: score.nullish(),
  score: score.nullish(),
});
const rowSchema = z.object({
  image: z.string().nullish(),
  path: z.string().nullish(),
  status: z.string().nullish(),
  tags: z.array(z.preprocess((tag) => (typeof tag === "string" ? { name: tag } : tag), tagSchema)).nullish(),
  scores: z.union([z.array(score), z.record(z.string(), score)], "expected numbers, by tag or in a list").nullish(),
});

function parseJsonRow(content: string, place: string, indexOf: IndexOf, tagCount: number): Row {
  const { image: given, path, status, tags, scores } = rowSchema.parse(parseJsonLine(content));
  const image = cleanPath(given ?? path ?? "");
  if (status === "failed") return { place, image, failed: true, predicted: [] };
  if (!tags) throw new Error("tags: expected a list");
  const inOrder = Array.isArray(scores) ? scores : undefined;
  if (inOrder && inOrder.length !== tags.length)
    throw new Error(`scores: expected one for each of the ${tags.length} tags, but found ${inOrder.length}`);
  const byKey = new Map(Object.entries(inOrder || !scores ? {} : scores).map(([key, value]) => [tagKey(key), value]));
  const predicted = tags.map((each, rank) => {
    const id = String(each.id ?? "");
    const name = cleanTag(each.name ?? id);
    const score = inOrder?.[rank] ?? byKey.get(tagKey(id)) ?? byKey.get(tagKey(name)) ?? each.confidence ?? each.score;
    const [preferred, other] = id.includes("|") ? [id, name] : [name, id];
    return { name, tag: indexOf(preferred) ?? indexOf(other), score: score ?? undefined };
  });
  if (byKey.size === 0) return { place, image, predicted };
  const all = new Float32Array(tagCount).fill(Number.NaN);
  for (const [key, value] of byKey) {
    const tag = indexOf(key);
    if (tag !== undefined) all[tag] = value;
  }
  return { place, image, predicted, scores: all };
}

function parseCsvRows(text: string, path: string, indexOf: IndexOf): Row[] {
  return parseCsv(text, path).rows.map(({ place, image, tags, score: cell }) =>
    parseAt(place, () => {
      const scores = cell && tags.length > 0 ? scoresOf(cell, tags.length).map((each) => score.parse(each)) : [];
      const predicted = tags.map((name, rank) => ({ name: cleanTag(name), tag: indexOf(name), score: scores[rank] }));
      return { place, image, predicted };
    }),
  );
}

/** Ranks and scores are on different scales, so a file must keep to one. */
function checkScored(rows: Row[]): void {
  if (!rows.some((row) => row.scores || row.predicted.some(({ score }) => score !== undefined))) return;
  for (const { place, predicted } of rows) {
    const withoutScore = predicted.find(({ score }) => score === undefined);
    if (withoutScore)
      throw datasetError(place, `the tag ${quoted(withoutScore.name)} has no score, though others have`);
  }
}

/** A tag that is a path, a|b, is printed by its last name. Of two that end alike, the later has its path as its id. */
function tagFinder(tags: readonly string[]): IndexOf {
  const keys = tags.map((tag, index) => [tagKey(tag), index] as const);
  const lastNames = keys.map(([key, index]) => [key.replace(/^.*\|/, ""), index] as const);
  const indices = new Map([...lastNames.reverse(), ...keys]);
  return (name) => indices.get(tagKey(name));
}

/** Another tool's tags for `photos`, in their order, from JSON Lines or CSV as docs/data-sets.md describes. */
export async function readPredictions(
  path: string,
  dataset: Dataset,
  photos: readonly LabelledPhoto[],
): Promise<Predictions> {
  const indexOf = tagFinder(dataset.tags);
  const text = await readText(path, MAX_MEGABYTES);
  const isJson = /\.(jsonl?|ndjson)$/i.test(path) || text.trimStart().startsWith("{");
  const rows = isJson
    ? linesOf(text, path).map(({ content, place }) =>
        parseAt(place, () => parseJsonRow(content, place, indexOf, dataset.tags.length)),
      )
    : parseCsvRows(text, path, indexOf);
  checkScored(rows);
  const pathsOf = (some: readonly LabelledPhoto[]) => some.map((photo) => photo.path);
  const matched = matchPhotos(rows, dirname(path), pathsOf(photos), pathsOf(dataset.photos));
  if (photos.length > 0 && matched.every((own) => own.length === 0))
    throw datasetError(path, `no row names any of the photos, such as ${quoted(photos[0].image)}`);

  const unknown = new Map<string, string>();
  let lowest = Number.POSITIVE_INFINITY;
  const results = matched.map((own) => {
    const predicted = own.flatMap((row) => row.predicted);
    // A JSON list is the tool's own ranking, which need not follow its scores. A table's rows have no order.
    if (!isJson) predicted.sort((a, b) => (b.score ?? 0) - (a.score ?? 0));
    const scores =
      own.find((row) => row.scores)?.scores?.slice() ?? new Float32Array(dataset.tags.length).fill(Number.NaN);
    const list = new Set<number>();
    for (const { name, tag, score } of predicted) {
      if (tag === undefined) unknown.set(tagKey(name), unknown.get(tagKey(name)) ?? name);
      else if (!list.has(tag)) scores[tag] = score ?? 1 / (list.size + 1);
      if (tag !== undefined) list.add(tag);
    }
    for (const value of scores) if (value < lowest) lowest = value;
    return { list: [...list], scores };
  });
  const unscored = Math.fround(lowest > 0 ? 0 : 2 * lowest - 1);
  return {
    lists: results.map(({ list }) => list),
    scores: results.map(({ scores }) => scores.map((value) => (Number.isNaN(value) ? unscored : value))),
    unscored,
    unknownTags: [...unknown.values()],
    missingPhotos: matched.filter((own) => own.every((row) => row.failed)).length,
  };
}
