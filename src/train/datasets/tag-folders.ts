import { stat } from "node:fs/promises";
import { relative, sep } from "node:path";
import { sha256OfFile } from "../../base/digest.js";
import { FewtagsError } from "../../base/errors.js";
import { findPhotos } from "../../tagger/decode/find.js";
import type { Labels } from "./collect.js";
import { datasetError, splitName } from "./rows.js";

const EXPECTED = "labels.jsonl, a COCO file, a CSV file with an image column, or a folder of photos for each tag";

const isSplit = (name: string) => /^(train|validation|test)$/.test(splitName(name));

/** For each file, the index of the first with the same bytes. Only files of equal size are read. */
async function firstCopies(paths: string[]): Promise<number[]> {
  const sizes: number[] = [];
  const counts = new Map<number, number>();
  for (const path of paths) {
    const size = (await stat(path).catch(() => undefined))?.size ?? 0;
    sizes.push(size);
    counts.set(size, (counts.get(size) ?? 0) + 1);
  }
  const firsts = new Map<string, number>();
  const copies: number[] = [];
  for (const [index, path] of paths.entries()) {
    // An empty or unreadable file stands alone, and fails when it is decoded.
    const mayRepeat = sizes[index] > 0 && counts.get(sizes[index]) !== 1;
    const key = mayRepeat ? await sha256OfFile(path).catch(() => path) : path;
    if (!firsts.has(key)) firsts.set(key, index);
    copies.push(firsts.get(key) as number);
  }
  return copies;
}

/** Reads `TAG/photo` and `SPLIT/TAG/photo`. */
export async function readTagFolders(folder: string): Promise<Labels> {
  const paths: string[] = [];
  for await (const path of findPhotos([folder])) paths.push(path);
  if (paths.length === 0) throw new FewtagsError("FILE_NOT_FOUND", `${folder} holds no data set: expected ${EXPECTED}`);
  const parts = paths.map((path) => relative(folder, path).split(sep));
  // Beside `bus/` and `car/`, a `train/` that holds only photos is a tag.
  const hasSplits =
    parts.some((each) => isSplit(each[0]) && each.length > 2) || parts.every((each) => isSplit(each[0]));
  const rows = parts.map((each, index) => {
    const split = hasSplits && isSplit(each[0]) ? each[0] : undefined;
    const [tag, ...below] = each.slice(split ? 1 : 0);
    if (below.length === 0) throw datasetError(paths[index], `this photo is in no tag's folder; expected ${EXPECTED}`);
    return { place: paths[index], split, tags: [tag] };
  });
  // Most likely `images/`, with the labels lost or not recognised.
  if (rows.every(({ tags }) => tags[0] === rows[0].tags[0]))
    throw datasetError(folder, `all the photos are in one folder, "${rows[0].tags[0]}"; expected ${EXPECTED}`);
  const copies = await firstCopies(paths);
  return { rows: rows.map((row, index) => ({ ...row, image: parts[copies[index]].join("/") })) };
}
