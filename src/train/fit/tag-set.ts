import { stat } from "node:fs/promises";
import { dirname, join } from "node:path";
import { FewtagsError } from "../../base/errors.js";
import { exists } from "../../base/files.js";
import { stack } from "../../base/math/matrix.js";
import type { TagMatrix } from "../../tagger/score/head-scorer.js";
import { readKeywordFile } from "../../tagger/vocabulary/files/keyword-file.js";
import { type Keyword, keywordsOf, pathOf } from "../../tagger/vocabulary/keyword.js";
import { keyOf } from "../../tagger/vocabulary/words.js";
import { readWordVectors } from "../datasets/word-vectors.js";

/** The path of a data set's hierarchy: the one chosen, else `hierarchy.txt` in its folder, if it has one. */
export async function hierarchyPath(dataset: string, chosen: string | undefined): Promise<string | undefined> {
  const isFile = (await stat(dataset).catch(() => undefined))?.isFile();
  const own = join(isFile ? dirname(dataset) : dataset, "hierarchy.txt");
  return chosen ?? ((await exists(own)) ? own : undefined);
}

/** A hierarchy's keywords, then each tag that it does not name. */
export async function keywordsFor(tags: readonly string[], hierarchy: string | undefined): Promise<Keyword[]> {
  const keywords = hierarchy === undefined ? [] : await readKeywordFile(hierarchy);
  const named = new Set(keywords.flatMap(({ path, aliases }) => [...path, ...aliases].map(keyOf)));
  const own = keywordsOf(
    tags.filter((tag) => !named.has(keyOf(tag))),
    "a tag of the data set",
  );
  const heading = own.find(({ headings }) => headings.includes(0))?.path.at(-1);
  if (heading === undefined) return [...keywords, ...own];
  throw new FewtagsError(
    "INVALID_DATASET",
    `the tag "${heading}" is in [brackets] or starts with ~, which marks a heading that is never given; rename it`,
  );
}

/** The tag matrix from a file of word vectors, for those of the `words` that it `covers`. A path is its last name. */
export async function fileMatrixOf(path: string, words: readonly string[]): Promise<TagMatrix & { covers: boolean[] }> {
  const vectors = await readWordVectors(
    path,
    words.map((word) => pathOf(word).at(-1) ?? word),
  );
  const rows = vectors.filter((vector) => vector !== undefined);
  if (rows.length === 0) throw new FewtagsError("INVALID_DATASET", `${path} has a vector for none of the tags`);
  // A tag is true of few photos, so each starts as unlikely.
  return { matrix: stack(rows), offsets: new Float32Array(rows.length).fill(-4), covers: vectors.map(Boolean) };
}

/** The same photos with only the `kept` tags, numbered by their place in that list. */
export function renumbered<Photo extends { tags: ReadonlySet<number> }>(
  photos: readonly Photo[],
  kept: readonly number[],
): Photo[] {
  const places = new Map(kept.map((tag, place) => [tag, place]));
  return photos.map((photo) => ({ ...photo, tags: new Set([...photo.tags].flatMap((tag) => places.get(tag) ?? [])) }));
}
