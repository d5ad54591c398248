import type { Written } from "../catalogue/journal.js";
import type { Edit } from "../exif/edit.js";
import { digestOfRest, FIELDS, type Field, type Lists } from "../exif/metadata.js";
import type { Structure } from "../exif/tags.js";
import { ancestorsIn, type FileRecord, valueIn, WORD_FIELDS, without } from "./record.js";
import { sameVersionAs } from "./sidecars.js";
import { type Survey, type Surveyed, unionOf } from "./survey.js";
import { fitsIptc } from "./union.js";

/** A keyword that should be there. */
export interface Wanted extends Pick<Written, "tag" | "path" | "rooted"> {
  region?: { id: string; structure: Structure };
}

/** What one file is to become. */
export interface Plan extends Edit {
  record: FileRecord;
  /** It is a sidecar of our own making, with nothing left in it but what we put there. */
  deletes: boolean;
}

export function nameOf({ path }: Pick<Written, "path">): string {
  return path.join("|");
}

/** Makes `wanted` our only keywords in a file, and completes each of the `fields` with the owner's. */
export function planWrite(
  found: Survey,
  file: Surveyed,
  wanted: Wanted[],
  fields: Field[],
  run: string,
  slash = "\\",
): Plan {
  const { metadata, record, theirs, ours } = file;
  const regions = new Map([...(found.files[0].metadata?.regions ?? []), ...(metadata?.regions ?? [])]);
  // IPTC is only kept in step where the owner uses it, and its encoding is never changed. ExifTool adds any version
  // numbers that it lacks, and cannot take them out again, so then it is written only if it would overrule XMP.
  const { hasVersions, digest, declaresUtf8 } = metadata?.iptc ?? {};
  const takesIptc = (word: string) =>
    theirs.iptc?.length &&
    (hasVersions || digest === "stale") &&
    fitsIptc(word) &&
    (declaresUtf8 || /^[ -~]*$/.test(word));
  const keywords = wanted.map(({ region, ...keyword }): Written => {
    const known = record.keywords.find((each) => nameOf(each) === nameOf(keyword));
    const values: Written["values"] = {};
    for (const field of WORD_FIELDS) {
      const value = valueIn(field, keyword.path);
      const belongs = fields.includes(field) || ours[field].has(value) || (field === "iptc" && takesIptc(value));
      if (belongs && !theirs[field]?.includes(value)) values[field] = value;
    }
    if (region) values.regions = region.id;
    // A region that we wrote and is no longer there was deleted by the owner.
    if (region && (known?.values.regions !== region.id || known.gone)) regions.set(region.id, region.structure);
    return { ...keyword, run: known?.run ?? run, values };
  });
  if (keywords.length === 0) return planKeeping(found, file, []);

  const lists = keeping(file, keywords);
  const copied = { ...record.copied };
  const union = unionOf(sourcesOf(found, file));
  const copy = (field: Field, values: string[]) => {
    // What was there once and is not now, the owner took out.
    const known = new Set([lists[field], record.had[field], copied[field]].flat());
    const missing = values.filter((value) => !known.has(value));
    if (missing.length === 0) return;
    lists[field] = [...(lists[field] ?? []), ...missing];
    copied[field] = [...(copied[field] ?? []), ...missing];
  };
  for (const field of fields) copy(field, union.valuesIn(field, slash));
  if (!theirs.regions?.length && (!metadata || keywords.some(({ values }) => values.regions)))
    copy("regions", found.files[0].theirs.regions ?? []);
  for (const field of FIELDS)
    for (const value of keywords.flatMap(({ values }) => values[field] ?? []))
      if (!lists[field]?.includes(value) && (field !== "regions" || regions.has(value)))
        lists[field] = [...(lists[field] ?? []), value];
  return {
    lists,
    regions,
    withdrawn: withdrawnFrom(file, keywords),
    record: { ...record, keywords, copied },
    deletes: false,
  };
}

/** Withdraws all of our keywords but some. With the last of them go our copies, wherever that is safe. */
export function planKeeping(found: Survey, file: Surveyed, keywords: Written[]): Plan {
  const { metadata, record, theirs } = file;
  const lists = keeping(file, keywords);
  const plan = {
    lists,
    regions: metadata?.regions ?? new Map(),
    withdrawn: withdrawnFrom(file, keywords),
    record: { ...record, keywords },
    deletes: false,
  };
  if (keywords.length > 0 || record.keywords.length === 0 || !metadata) return plan;

  const [photo] = found.files;
  const union = unionOf(sourcesOf(found, file));
  const sourced = (field: Field) => new Set(field === "regions" ? photo.theirs.regions : union.valuesIn(field));
  const canRestore = (field: Field) => {
    const [had, copied, sources] = [record.had[field] ?? [], record.copied[field] ?? [], sourced(field)];
    // Once the owner has edited a field, the copies are part of what they chose. A copy may also be the last one left.
    const isUntouched = isSameSet(theirs[field], [...had, ...copied]);
    return isUntouched && (!photo.status || copied.every((value) => sources.has(value)));
  };
  if (record.seed?.digest === digestOfRest(metadata) && FIELDS.every(canRestore))
    return { ...plan, lists: {}, deletes: true };
  // Some applications read a sidecar in place of all that is embedded, so one of ours that stays keeps its copies,
  // unless they would now hide something.
  const isStillNeeded = (field: Field) =>
    record.seed && [...sourced(field)].every((value) => theirs[field]?.includes(value));
  for (const field of FIELDS) {
    if (canRestore(field) && !isStillNeeded(field))
      lists[field] = lists[field]?.filter((value) => !record.copied[field]?.includes(value));
    if (lists[field]?.length === 0 && record.had[field]?.length !== 0 && metadata.lists[field]?.length)
      lists[field] = undefined;
  }
  return plan;
}

export function isSameSet(a: readonly string[] = [], b: readonly string[] = []): boolean {
  const both = new Set([...a, ...b]).size;
  return new Set(a).size === both && new Set(b).size === both;
}

function withdrawnFrom({ record }: Surveyed, kept: readonly Written[]): string[][] {
  return record.keywords.filter((old) => !kept.some((each) => nameOf(each) === nameOf(old))).map(({ path }) => path);
}

/** A file's lists without what is there only for our other keywords. */
function keeping({ metadata, ours }: Surveyed, keywords: readonly Written[]): Lists {
  const serves = (keyword: Written, field: Field, value: string) =>
    field === "regions"
      ? keyword.values.regions === value
      : [valueIn(field, keyword.path), ...ancestorsIn(field, keyword)].includes(value) &&
        // A parent of ours that is itself being withdrawn stays only where an application derived it.
        (value === valueIn(field, keyword.path) || (keyword.rooted && ours[field].has(keyword.path[0])));
  return without(
    metadata?.lists ?? {},
    (field, value) => ours[field].has(value) && !keywords.some((keyword) => serves(keyword, field, value)),
  );
}

/** A sidecar with the short name is read for every photo with that stem, so it must hide nothing of theirs either. */
function sourcesOf(found: Survey, file: Surveyed): Surveyed[] {
  return sameVersionAs(file, file.role === "stem" ? found.files : found.about);
}
