import { statSync } from "node:fs";
import type { Field, Lists } from "../../../base/exif/metadata.js";
import { stampOf } from "../../../base/exif/replace.js";
import type { Catalogue } from "../../catalogue/catalogue.js";
import type { Written } from "../../catalogue/journal.js";
import { FILE, type FileRecord, holds, isSameSet, NESTED_FIELDS, nameOf, WORD_FIELDS } from "../record/record.js";

/**
 * The keywords that we once wrote to a file and then withdrew, and that it has again. One without our root may be the
 * owner's own, unless the file is just as it was `then`.
 */
export function returnedIn(lists: Lists, { keywords, steps = [] }: FileRecord, then?: FileRecord): Written[] {
  const former = new Map(steps.flatMap(({ before }) => before.keywords).map((each) => [nameOf(each), each]));
  for (const keyword of keywords) former.delete(nameOf(keyword));
  // An application may list the levels above a keyword too.
  const isAbove = (name: string) => keywords.some((keyword) => nameOf(keyword).startsWith(`${name}|`));
  return [...former.values()].filter(
    (each) =>
      (each.rooted || then?.keywords.map(nameOf).includes(nameOf(each))) &&
      holds(lists, each) &&
      !isAbove(nameOf(each)),
  );
}

/** Those of a file's keywords that have left a field which kept others of ours. One that lost them all says nothing. */
export function removedOneByOne(lists: Lists, keywords: readonly Written[]): Written[] {
  const putIn = (field: Field) => keywords.filter(({ values, gone }) => field in values && !gone);
  const lostFrom = (field: Field) => putIn(field).filter(({ values }) => !lists[field]?.includes(values[field]));
  const isEmptied = (field: Field) => putIn(field).length > 0 && lostFrom(field).length === putIn(field).length;
  // A flat word that is left may be the owner's own.
  const telling = NESTED_FIELDS.some(isEmptied) ? NESTED_FIELDS : WORD_FIELDS;
  return [...new Set(telling.flatMap((field) => (isEmptied(field) ? [] : lostFrom(field))))];
}

/**
 * Whether a file that lacks some keywords looks like an older state of itself: it has some that we withdrew, or it
 * lacks just what our latest writes added. One tag of our own choosing is likelier to have been taken out as wrong.
 */
export function isOlderState(
  { journal, tags }: Catalogue,
  fingerprint: string,
  lists: Lists,
  record: FileRecord,
  missing: readonly Written[],
): boolean {
  if (missing.length === 0) return false;
  if (returnedIn(lists, record).length > 0) return true;
  const kept = record.keywords.filter((keyword) => !keyword.gone && !missing.includes(keyword));
  const timeOf = ({ run }: Written) => journal.timeOf(run) ?? "";
  const isLatest = missing.every((later) => kept.every((earlier) => timeOf(earlier) < timeOf(later)));
  const wasSo = record.steps?.some(({ before }) => isSameSet(before.keywords.map(nameOf), kept.map(nameOf)));
  if (!isLatest && !wasSo) return false;
  const accepted = tags.corrections(fingerprint).filter(({ verdict }) => verdict === "accepted");
  return missing.length > 1 || accepted.some(({ tag }) => tag.id === missing[0].tag.id);
}

/** The last time at which a file is known to have held its record's keywords. */
export function lastSeen({ seen, modified = 0 }: FileRecord): string {
  return seen?.at ?? new Date(modified).toISOString();
}

/**
 * After the owner's acts on a picture, notes which of its files are still as we left them. A keyword that is then
 * found missing from one was taken out after those acts.
 */
export function noteIntactFiles({ journal, verdicts }: Catalogue, fingerprint: string): void {
  for (const entry of journal.of<FileRecord>(fingerprint)) {
    const { kind, place, record, pending } = entry;
    if (kind !== FILE || pending || !record.seen || record.seen.stamp !== stampNow(place)) continue;
    record.seen.at = verdicts.timeFor(fingerprint);
    journal.save(entry);
  }
}

function stampNow(path: string): string | undefined {
  try {
    return stampOf(statSync(path, { bigint: true }));
  } catch {
    return undefined;
  }
}
