import { Readable, type Writable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { z } from "zod";
import { FewtagsError } from "../../base/errors.js";
import { streamText, writeWhole } from "../../base/files.js";
import type { Catalogue } from "../catalogue/catalogue.js";
import { SEARCH_OPTIONS, type Searcher, type SearchOptions } from "../search/searcher.js";
import { type CaptionOptions, writeCaptions } from "./captions.js";
import { exportTarget } from "./export-target.js";
import { EXPORT_FORMATS, EXPORT_STARTS } from "./formats.js";

export interface ExportOptions extends Pick<SearchOptions, "tags" | "folders">, Omit<CaptionOptions, "out"> {
  format: keyof typeof EXPORT_FORMATS | "captions";
  /** A file or a stream, which is left open. For captions, a folder; without it each goes beside its photo. */
  out?: string | Writable;
}

export interface ExportReport {
  photos: number;
  failed: number;
}

const FORMATS = ["csv", "jsonl", "coco", "captions"];

export const EXPORT_OPTIONS = {
  format: z.enum(FORMATS, FORMATS.join(" or ")),
  out: z.custom((out) => (typeof out === "string" ? out !== "" : "write" in Object(out)), "a path or a stream"),
  overwrite: z.boolean("true or false"),
  tags: SEARCH_OPTIONS.tags,
  folders: SEARCH_OPTIONS.folders,
};

export async function exportPhotos(
  catalogue: Catalogue,
  searcher: Searcher,
  options: ExportOptions,
): Promise<ExportReport> {
  const { format, out, tags, folders } = options;
  const found = new Set((await searcher.search({ tags, folders })).hits.map(({ id }) => id));
  const ids = catalogue.photos.ids().filter((id) => found.has(id));
  const photos = () => catalogue.photos.readable(ids);
  if (format === "captions" && typeof out !== "object") return writeCaptions(photos, { ...options, out });
  if (!format || format === "captions" || out === undefined)
    throw new FewtagsError(
      "INVALID_OPTION",
      "export takes a format and out: a file or a stream, or for captions a folder",
    );
  const pieces = Readable.from(EXPORT_FORMATS[format](photos));
  if (typeof out === "object") await pipeline(pieces, out, { end: false });
  else {
    const objection = async () => ((await isExport(out, format)) ? undefined : `is not an earlier ${format} export`);
    await writeWhole(await exportTarget(catalogue, out, options.overwrite ? undefined : objection), pieces);
  }
  return { photos: ids.length, failed: 0 };
}

async function isExport(path: string, format: keyof typeof EXPORT_STARTS): Promise<boolean> {
  for await (const start of streamText(path)) return EXPORT_STARTS[format].test(start);
  return false;
}
