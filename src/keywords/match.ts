import { dirname, join } from "node:path";
import type { Catalogue } from "../catalogue/catalogue.js";
import type { Written } from "../catalogue/journal.js";
import { exists } from "../core/files.js";
import { digestOfRest, FIELDS, type Lists, type Metadata, readMetadata } from "../exif/metadata.js";
import { fingerprintOf } from "../image/fingerprint.js";
import {
  blankRecord,
  FILE,
  type FileEntry,
  type FileRecord,
  holds,
  lacks,
  oursIn,
  valueIn,
  WORD_FIELDS,
  without,
} from "./record.js";
import type { Place } from "./sidecars.js";

/** What the journal knows of a file. */
export interface Match {
  /** The entry to replace when the record is saved. */
  entry?: FileEntry;
  record: FileRecord;
  /** Our keywords that the owner has taken out since we last looked. */
  removed: Written[];
}

/** FAT keeps times to two seconds. */
const TIME_SLACK_MS = 2000;

/** An entry's record as it truly is, if a change to it was cut short. */
export async function resolved(entry: FileEntry, path: string, metadata?: Metadata): Promise<FileRecord> {
  const { record, pending } = entry;
  const next = pending?.next;
  if (!next) return record;
  if (!pending.draft) return metadata ? record : next;
  if (!metadata || (await exists(join(dirname(path), pending.draft)))) return record;
  // The draft has gone, by the rename or by someone's hand. Any sign of the change tells which.
  const showsChange = FIELDS.some((field) => {
    const [before, after] = [record, next].map(({ keywords, copied }) => [
      ...keywords.flatMap(({ values }) => values[field] ?? []),
      ...(copied[field] ?? []),
    ]);
    const isThere = (value: string) => metadata.lists[field]?.includes(value);
    return (
      after.some((value) => !before.includes(value) && isThere(value)) ||
      before.some((value) => !after.includes(value) && !isThere(value))
    );
  });
  const isReseeded = next.seed?.digest !== record.seed?.digest && next.seed?.digest === digestOfRest(metadata);
  return showsChange || isReseeded ? next : record;
}

/**
 * Finds a file's record: its own, or that of a file which it was renamed or copied from. `path` is real, and `taken`
 * holds the entries that the photo's other files have claimed.
 */
export async function match(
  catalogue: Catalogue,
  file: Place & { metadata?: Metadata },
  fingerprint: string,
  taken: ReadonlySet<number | undefined>,
): Promise<Match> {
  const { path, role, metadata } = file;
  const here = catalogue.journal.at<FileRecord>(FILE, path);
  const own = here.find((entry) => entry.fingerprint === fingerprint);
  const nothing = { entry: own, record: blankRecord(role, metadata?.lists), removed: [] };
  if (!metadata) return nothing;
  const { lists } = metadata;
  const found = (entry: FileEntry | undefined, record: FileRecord, isTrusted: boolean): Match => {
    const missing = record.keywords.filter((keyword) => !keyword.gone && lacks(lists, keyword));
    const keywords = record.keywords.map((keyword) =>
      missing.includes(keyword) ? { ...keyword, gone: true } : keyword,
    );
    return {
      entry,
      record: { ...record, role, keywords, lost: undefined, restored: undefined },
      removed: isTrusted ? missing : [],
    };
  };
  // An older version that was put back has had nothing removed from it.
  const isCurrent = ({ lost, modified = 0 }: FileRecord) =>
    !lost && Number(file.status?.mtimeMs) >= modified - TIME_SLACK_MS;
  if (own) {
    const record = await resolved(own, path, metadata);
    if (record.keywords.length > 0 && isCurrent(record) && !record.restored) return found(own, record, true);
  }

  // Another entry is believed only if the file bears it out.
  const elsewhere = catalogue.journal.of<FileRecord>(fingerprint).filter((e) => e.kind === FILE && e.place !== path);
  const candidates = [];
  for (const entry of [...here, ...elsewhere]) {
    const record = await resolved(entry, path, metadata);
    const held = record.keywords.filter((keyword) => holds(lists, keyword));
    if (held.length === 0) continue;
    const isAlike = (record.role === "photo") === (role === "photo");
    const isFree = entry.place === path || (isAlike && !taken.has(entry.id) && (await hasLeft(entry, record)));
    const doubts = [record.keywords.length - held.length, +!isFree, +(record.role !== role), +(entry.place === path)];
    candidates.push({ entry, record, held, isFree, doubt: doubts.reduce((sum, each) => 2 * sum + each) });
  }
  const [best] = candidates.sort((a, b) => a.doubt - b.doubt);
  if (!best) return nothing;
  const { entry, record, held } = best;
  if (best.isFree) return found(entry, record, entry.fingerprint === fingerprint && isCurrent(record));

  // A copy, of a file that is still there. Without the root, the same keyword might be the owner's own work.
  if (!record.keywords.every((keyword) => keyword.rooted)) return nothing;
  const isOtherPhoto = entry.photo !== file.photo;
  if (isOtherPhoto && record.role === role && held.length === record.keywords.length) return found(own, record, false);
  // The rest are missing by the owner's choice if their application made this file from another of the same photo.
  // A duplicate may have been made before they were written.
  const removed =
    isOtherPhoto || [role, record.role].includes("version")
      ? []
      : record.keywords.filter((keyword) => !keyword.gone && !held.includes(keyword));
  return { entry: own, record: passedOn(file, lists, held, isOtherPhoto ? [] : echoesIn(metadata, held)), removed };
}

/** From IMG.xmp and from IPTC, darktable imports every flat word as a keyword, beside the hierarchical ones. */
function echoesIn({ lists, rest }: Metadata, held: Written[]): string[] {
  if (![...rest.keys()].some((tag) => tag.startsWith("XMP-darktable:"))) return [];
  return held.flatMap(({ values }) => (lists.hierarchy?.includes(values.subject) ? values.subject : []));
}

function passedOn({ role }: Place, lists: Lists, held: Written[], echoes: string[]): FileRecord {
  const keywords = held.map((keyword) => {
    const values = WORD_FIELDS.map((field) => [field, valueIn(field, keyword.path)] as const);
    const present = [...values, ["regions", keyword.values.regions] as const].filter(([field, value]) =>
      lists[field]?.includes(value),
    );
    return { ...keyword, values: Object.fromEntries(present), gone: undefined };
  });
  const added = { keywords, ...(echoes.length > 0 && { echoes }) };
  const ours = oursIn(lists, { ...blankRecord(role), ...added });
  const had = Object.entries(without(lists, (field, value) => ours[field].has(value)));
  return { ...blankRecord(role, Object.fromEntries(had.filter(([, values]) => values.length > 0))), ...added };
}

/** Whether an entry's file has gone, or another has taken its name, as when photos are renumbered. */
async function hasLeft({ place, photo, fingerprint }: FileEntry, { keywords }: FileRecord): Promise<boolean> {
  if (!(await exists(place))) return true;
  if ((await fingerprintOf(photo).catch(() => fingerprint)) === fingerprint) return false;
  const there = await readMetadata(place, false).catch(() => undefined);
  return there !== undefined && !keywords.every((keyword) => holds(there.lists, keyword));
}
