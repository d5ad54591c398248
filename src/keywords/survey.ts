import { realpath } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import type { Catalogue } from "../catalogue/catalogue.js";
import type { Written } from "../catalogue/journal.js";
import { FewtagsError } from "../core/errors.js";
import { type Field, type Lists, type Metadata, readMetadata } from "../exif/metadata.js";
import { fingerprintOf } from "../image/fingerprint.js";
import { keyOf } from "../vocabulary/words.js";
import { type Match, match } from "./match.js";
import { FILE, oursIn, without } from "./record.js";
import { type Place, sameVersionAs } from "./sidecars.js";
import { isInternal, Union } from "./union.js";

/** A file as it is now, with what in it is ours. Its `path` is real. */
export interface Surveyed extends Place, Match {
  metadata?: Metadata;
  ours: Record<Field, Set<string>>;
  /** Everything else. */
  theirs: Lists;
}

/** A photo's keywords, wherever they are. */
export interface Survey {
  fingerprint: string;
  /** In the order of their places, so the photo is first. */
  files: Surveyed[];
  /** Those that we may write to for this photo. */
  own: Surveyed[];
  /** Those that describe it: its own, and a shared sidecar. */
  about: Surveyed[];
  removed: Written[];
}

/** Reads every file around a photo, and changes nothing. Throws if one cannot be read. */
export async function survey(catalogue: Catalogue, places: readonly Place[], fingerprint: string): Promise<Survey> {
  const [{ photo }] = places;
  const files: Surveyed[] = [];
  for (const place of places) {
    const { status, role } = place;
    if (status && !status.isFile()) throw new FewtagsError("FILE_UNREADABLE", `${place.path} is not a regular file`);
    const isEmptySibling = role === "photo" && place.photo !== photo && status?.size === 0n;
    const metadata = status && !isEmptySibling ? await readMetadata(place.path, role !== "photo") : undefined;
    const file = { ...place, path: await realPathOf(place.path), metadata };
    // Both of a sidecar's names may lead to one file.
    const twin = files.find(({ path }) => path === file.path);
    const picture = place.photo === photo || !metadata ? fingerprint : await fingerprintOf(place.photo);
    const found = twin ?? (await match(catalogue, file, picture, new Set(files.map(({ entry }) => entry?.id))));
    const ours = oursIn(metadata?.lists ?? {}, found.record);
    const theirs = without(metadata?.lists ?? {}, (field, value) => ours[field].has(value));
    files.push({ ...found, ...file, ours, theirs });
  }
  const own = files.filter((file, at) => file.photo === photo && files.findIndex((f) => f.path === file.path) === at);
  const about = files.filter((file) => file.photo === photo || file.role === "stem");
  // A keyword that the owner respelled, or moved into their own hierarchy, was not turned down.
  const removed = own.flatMap((file) => notTheOwners(file.removed, file, about));
  return { fingerprint, files, own, about, removed };
}

/** Those keywords whose word the owner has not given to a file's version of the photo, at any level. */
export function notTheOwners<Keyword extends { path: string[] }>(
  keywords: readonly Keyword[],
  file: Surveyed,
  about: readonly Surveyed[],
): Keyword[] {
  const levels = unionOf(sameVersionAs(file, about), true).paths.flatMap((path) => (isInternal(path) ? [] : path));
  const taken = new Set(levels.map(keyOf));
  return keywords.filter(({ path }) => !taken.has(keyOf(path[path.length - 1])));
}

/** The owner's keywords in some files, with or without the copies that we made of them. */
export function unionOf(files: readonly Surveyed[], withCopies = false): Union {
  return new Union(
    files.map(({ theirs, record, metadata }) => ({
      lists: without(theirs, (field, value) => !withCopies && record.copied[field]?.includes(value)),
      metadata,
      ours: record.keywords,
    })),
  );
}

/** Saves what a survey found: the owner's removals, and the records of files that moved, were copied or have gone. */
export function remember(catalogue: Catalogue, { fingerprint, own, removed }: Survey): void {
  const { database, journal, verdicts } = catalogue;
  const changes = own.flatMap((file) => {
    const { entry, record, path, photo } = file;
    const kept = record.keywords.length > 0 ? record : entry && { ...entry.record, lost: true };
    const next = kept && { id: entry?.id, kind: FILE, place: path, fingerprint, photo, record: kept };
    return next && JSON.stringify(next) !== JSON.stringify(entry) ? [{ file, next }] : [];
  });
  if (changes.length === 0) return;
  database.transaction(() => {
    for (const { tag } of removed)
      verdicts.infer(fingerprint, tag, { source: "file", place: own[0].path, since: new Date().toISOString() });
    for (const { file, next } of changes) file.entry = { ...next, id: journal.save(next) };
  });
}

/** Also for a file that does not exist yet. */
export async function realPathOf(path: string): Promise<string> {
  return realpath(path).catch(async () =>
    dirname(path) === path ? path : join(await realPathOf(dirname(path)), basename(path)),
  );
}
