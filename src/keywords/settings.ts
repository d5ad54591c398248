import { join, relative, sep } from "node:path";
import { z } from "zod";
import type { Catalogue } from "../catalogue/catalogue.js";
import type { CataloguedPhoto } from "../catalogue/records.js";
import { CHOICE_OPTIONS } from "../config/options.js";
import { exists } from "../core/files.js";
import { APPLICATIONS, type Application } from "./applications.js";
import { FILE, type FileRecord } from "./record.js";
import { safeWord } from "./wanted.js";

/** How a folder is written. It remembers each one that a write is given. */
export interface WriteSettings {
  /** The application that is to read the keywords. A folder's first write needs it. */
  for?: Application;
  /** Writes into the photos themselves, where their format allows. */
  embed?: boolean;
  /** The keyword that ours go under, or false for none. The default is `fewtags`. */
  root?: string | false;
  /** Leaves out less confident tags, unless the owner accepted them. */
  minConfidence?: number;
  /** Only the tags that the owner accepted. */
  reviewedOnly?: boolean;
  /** Also writes each tag's box as an IPTC image region. */
  regions?: boolean;
}

/** What one write changed of them, for all below a folder. */
export interface FolderSettings {
  folder: string;
  run: string;
  settings: WriteSettings;
}

const SETTING = "writing";
const flag = z.boolean("true or false");
const rootWord = "one keyword, without , ; | or /";

export const WRITE_SETTINGS = {
  for: z.enum(APPLICATIONS, `one of ${APPLICATIONS.join(", ")}`),
  embed: flag,
  root: z.custom<string | false>(
    (root) => root === false || (typeof root === "string" && root && safeWord(root) === root),
    rootWord,
  ),
  minConfidence: CHOICE_OPTIONS.minConfidence,
  reviewedOnly: flag,
  regions: flag,
};
const NAMES = Object.keys(WRITE_SETTINGS) as (keyof WriteSettings)[];

export function isWithin(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);
}

/** Oldest first. */
export function folderSettings(catalogue: Catalogue): FolderSettings[] {
  return catalogue.setting<FolderSettings[]>(SETTING) ?? [];
}

export function settingsAmong(options: WriteSettings): WriteSettings {
  return Object.fromEntries(NAMES.flatMap((name) => (options[name] === undefined ? [] : [[name, options[name]]])));
}

export function settingsAt(all: readonly Omit<FolderSettings, "run">[], path: string): WriteSettings {
  return Object.assign({}, ...all.flatMap(({ folder, settings }) => (isWithin(path, folder) ? settings : [])));
}

/** How a photo's files were last written, for one that has changed folders or whose folder remembers nothing. */
export async function settingsShownBy({ journal }: Catalogue, photo: CataloguedPhoto): Promise<WriteSettings> {
  const records: FileRecord[] = [];
  for (const { kind, place, record, ...entry } of [
    ...journal.ofVersions<FileRecord>(photo.fingerprint),
    ...journal.at<FileRecord>(FILE, photo.path),
  ])
    if (
      kind === FILE &&
      !record.passedOn &&
      !record.restored &&
      record.keywords.length > 0 &&
      (entry.photo === photo.path || !(await exists(place)))
    )
      records.push(record);
  const keywords = records.flatMap((record) => record.keywords).filter(({ adopted }) => !adopted);
  return {
    embed: records.some(({ role }) => role === "photo"),
    regions: keywords.some(({ values }) => values.regions),
    root: keywords[0]?.rooted && keywords[0].path[0],
  };
}

export function rememberSettings(
  catalogue: Catalogue,
  folders: readonly string[],
  run: string,
  given: WriteSettings,
): void {
  const all = folderSettings(catalogue);
  const added = folders.flatMap((folder) => {
    const inner = all.flatMap((each) => (isWithin(each.folder, folder) ? each.folder : []));
    const before = [folder, ...inner].map((path) => settingsAt(all, path));
    const changed = NAMES.filter(
      (name) => given[name] !== undefined && before.some((old) => old[name] !== given[name]),
    );
    return changed.length > 0
      ? { folder, run, settings: Object.fromEntries(changed.map((name) => [name, given[name]])) }
      : [];
  });
  if (added.length > 0) catalogue.setSetting(SETTING, [...all, ...added]);
}

/** As they were before one write to some folders, or before all. */
export function forgetSettings(catalogue: Catalogue, folders: readonly string[], run?: string): void {
  const all = folderSettings(catalogue);
  const kept = all.filter(
    (each) => (run && each.run !== run) || !folders.some((folder) => isWithin(each.folder, folder)),
  );
  if (kept.length < all.length) catalogue.setSetting(SETTING, kept);
}

/** Adds settings from a backup, which give way to the catalogue's own. */
export function restoreSettings(catalogue: Catalogue, restored: readonly FolderSettings[]): void {
  const all = folderSettings(catalogue);
  const added = restored.filter((each) => !all.some(({ folder, run }) => folder === each.folder && run === each.run));
  if (added.length > 0) catalogue.setSetting(SETTING, [...added, ...all]);
}

/** The old place keeps them too, since it may be a drive that is away. */
export function moveFolderSettings(catalogue: Catalogue, { from, to }: { from: string; to: string }): void {
  const all = folderSettings(catalogue);
  const moved = all.flatMap((each) => {
    if (isWithin(each.folder, from)) return { ...each, folder: join(to, relative(from, each.folder)) };
    return isWithin(from, each.folder) && !isWithin(to, each.folder) ? { ...each, folder: to } : [];
  });
  const isKnown = (each: FolderSettings) => all.some(({ folder, run }) => folder === each.folder && run === each.run);
  if (!moved.every(isKnown)) catalogue.setSetting(SETTING, [...all, ...moved.filter((each) => !isKnown(each))]);
}
