import type { Field, Lists } from "../../../base/exif/metadata.js";
import { type FileRecord, NESTED_FIELDS, SEPARATORS, without } from "../record/record.js";
import { sameVersionAs } from "./sidecars.js";
import type { Survey, Surveyed } from "./surveyed.js";
import { KeywordUnion } from "./union.js";

/** The owner's keywords in some files, with or without the copies that we made of them. */
export function unionOf(files: readonly Surveyed[], withCopies = false): KeywordUnion {
  return new KeywordUnion(
    files.map(({ theirs, record, metadata }) => ({
      lists: without(theirs, (field, value) => !withCopies && record.copied[field]?.includes(value)),
      metadata,
      ours: record.keywords,
    })),
  );
}

type Files = Pick<Survey, "files" | "about">;

/** A sidecar with the short name is read for every photo with that stem, so it must hide nothing of theirs either. */
export function sourcesOf(found: Files, file: Surveyed): Surveyed[] {
  return sameVersionAs(file, file.role === "stem" ? found.files : found.about);
}

const photosOf = (found: Files, file: Surveyed) => sourcesOf(found, file).filter(({ role }) => role === "photo");

/** What a field must hold to hide nothing of some of a file's sources. */
export function sourced(found: Files, sources: readonly Surveyed[]): (field: Field) => Set<string> {
  const union = unionOf(sources);
  return (field) => new Set(field === "regions" ? found.files[0].theirs.regions : union.valuesIn(field));
}

/** Those of a sidecar's copies that it has from the photo itself. */
export function inheritedIn(found: Files, file: Surveyed, copied: Lists): FileRecord["inherited"] {
  const [photo] = found.files;
  if (file.role === "photo" || !photo.metadata) return undefined;
  const inPhoto = sourced(found, photosOf(found, file));
  const before = inheritance(file.record);
  const lists = without(copied, (field, value) => !inPhoto(field).has(value) && !before[field]?.includes(value));
  const isAny = Object.values(lists).some((values) => values.length > 0);
  return { lists: isAny ? lists : {}, hadExif: photo.metadata.facts.size > 0 };
}

/**
 * The copies in a file whose originals the owner has since deleted, and its record. If the photo looks stripped, they
 * may be the last that is left of those keywords, and they stop following it. `keepsLast` takes any photo without
 * keywords for stripped, this once.
 */
export function staleCopies(found: Files, file: Surveyed, keepsLast: boolean): { stale: Lists; record: FileRecord } {
  const { record, metadata } = file;
  const [photo] = found.files;
  if (!metadata || !photo.metadata || Object.keys(record.copied).length === 0) return { stale: {}, record };
  const inherited = inheritance(record);
  const words = new Set(
    Object.entries(inherited).flatMap(([field, values]) => values.map((value) => lastLevel(field as Field, value))),
  );
  const isBare = record.picture !== "replaced" && unionOf(photosOf(found, file)).paths.length === 0;
  const isStripped =
    isBare &&
    (words.size > 1 || record.picture === "edited" || (record.inherited?.hadExif && photo.metadata.facts.size === 0));
  const following = isStripped || (isBare && keepsLast) ? {} : inherited;

  // A field that still has keywords of ours was edited, and not dropped by a program that does not know it.
  const deleted = (["subject", ...NESTED_FIELDS] as const).flatMap((field) =>
    record.keywords.some(({ values }) => metadata.lists[field]?.includes(values[field]))
      ? (record.had[field] ?? [])
          .filter((value) => !metadata.lists[field]?.includes(value))
          .map((value) => lastLevel(field, value))
      : [],
  );
  const inSources = sourced(found, sourcesOf(found, file));
  const isStale = (field: Field, value: string) =>
    (following[field]?.includes(value) || deleted.includes(lastLevel(field, value))) && !inSources(field).has(value);
  return {
    stale: without(record.copied, (field, value) => !isStale(field, value)),
    record: isStripped && words.size > 0 ? { ...record, inherited: { lists: {}, hadExif: false } } : record,
  };
}

/** Format 1 did not say where a copy came from. In a sidecar of our making, that is nearly always the photo. */
function inheritance({ inherited, seed, copied }: FileRecord): Lists {
  return inherited?.lists ?? (seed ? copied : {});
}

function lastLevel(field: Field, value: string): string {
  return field in SEPARATORS ? value.slice(value.lastIndexOf(SEPARATORS[field] as string) + 1) : value;
}
