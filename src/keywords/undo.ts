import { stat } from "node:fs/promises";
import { join, resolve, sep } from "node:path";
import { z } from "zod";
import type { Catalogue } from "../catalogue/catalogue.js";
import type { Written } from "../catalogue/journal.js";
import { checkOptions } from "../config/options.js";
import { FewtagsError, readError } from "../core/errors.js";
import { exists } from "../core/files.js";
import { findPhotos } from "../image/find.js";
import { fingerprintOf } from "../image/fingerprint.js";
import { keyOf } from "../vocabulary/words.js";
import { apply, recover, settle } from "./apply.js";
import {
  CHANGE_OPTIONS,
  type ChangeCounts,
  type ChangedFile,
  type ChangeOptions,
  count,
  type FailedFile,
  failureOf,
  noChanges,
  rethrowIfFatal,
} from "./changes.js";
import { nameOf, planKeeping } from "./plan.js";
import { FILE, type FileRecord } from "./record.js";
import { Sidecars } from "./sidecars.js";
import { realPathOf, survey } from "./survey.js";

export interface UndoOptions extends ChangeOptions {
  /** Only these tags, each by its name, its id or its whole keyword. */
  tag?: string[];
  /** Only what this run added. */
  run?: string;
}

export type UndoReport = Omit<ChangeCounts, "created" | "added">;

const someWords = "a list of one or more words";

export const UNDO_OPTIONS = {
  tag: z.array(z.string(someWords), someWords).min(1, someWords),
  run: z.string("the id of a run").min(1, "the id of a run"),
  ...CHANGE_OPTIONS,
};

/** Takes our keywords out of the photos in some folders, by the journal alone. The caller holds the catalogue's lock. */
export async function undoKeywords(
  catalogue: Catalogue,
  folders: readonly string[],
  given: UndoOptions = {},
): Promise<UndoReport> {
  const { tag: names, run, dryRun, signal, onFile } = checkOptions(given, UNDO_OPTIONS);
  const { journal } = catalogue;
  if (run && !journal.runs().some(({ id }) => id === run))
    throw new FewtagsError("INVALID_OPTION", `there is no run "${run}"; fewtags journal lists them`);
  for (const folder of folders) await stat(folder).catch((cause) => Promise.reject(readError(folder, cause)));
  const roots = await Promise.all(folders.map((folder) => realPathOf(resolve(folder))));
  const keys = names && new Set(names.map(keyOf));
  const isChosen = (keyword: Written) =>
    (!run || keyword.run === run) &&
    (!keys ||
      [keyword.tag.id, keyword.tag.name, keyword.path.at(-1) ?? "", nameOf(keyword)].some((name) =>
        keys.has(keyOf(name)),
      ));
  const sidecars = new Sidecars();
  if (!dryRun) await recover(catalogue);

  // First every photo is matched with its entries, since a copy can be only while its original's are still there.
  const photos = new Map<string, string>();
  for await (const photo of findPhotos(roots)) {
    signal?.throwIfAborted();
    try {
      const [places, fingerprint] = await Promise.all([sidecars.placesOf(photo), fingerprintOf(photo)]);
      const paths = await Promise.all(
        places.slice(0, 3).flatMap(({ path, status }) => (status ? realPathOf(path) : [])),
      );
      const entries = journal.of(fingerprint);
      if (entries.length === 0 && paths.every((path) => journal.at(FILE, path).length === 0)) continue;
      photos.set(photo, fingerprint);
      if (!dryRun && !entries.some((entry) => entry.photo === photo))
        await settle(catalogue, await survey(catalogue, places, fingerprint));
    } catch (error) {
      // If we wrote for it, it is reported below.
      rethrowIfFatal(catalogue, error);
    }
  }
  // A sidecar may have outlived its photo, and the search passes over some folders.
  for (const id of roots.flatMap((root) => journal.idsUnder(FILE, join(root, sep)))) {
    const entry = journal.get<FileRecord>(id);
    if (entry && !photos.has(entry.photo) && (await exists(entry.place))) photos.set(entry.photo, entry.fingerprint);
  }

  const counts = noChanges();
  const done = new Set<string>();
  async function* undo(photo: string, fingerprint: string): AsyncGenerator<ChangedFile | FailedFile> {
    const entries = journal.of(fingerprint);
    const isSpared = ({ record, pending }: (typeof entries)[number]) => !pending && !record.keywords.some(isChosen);
    if (entries.some((entry) => entry.photo === photo) && entries.every(isSpared)) return;
    try {
      const found = await survey(catalogue, await sidecars.placesOf(photo), fingerprint);
      if (!dryRun) await settle(catalogue, found);
      counts.rejected += new Set(found.removed.map(({ tag }) => tag.id)).size;
      for (const file of found.own.filter(({ path, record }) => record.keywords.some(isChosen) && !done.has(path))) {
        if (dryRun) done.add(file.path);
        const plan = planKeeping(
          found,
          file,
          file.record.keywords.filter((keyword) => !isChosen(keyword)),
        );
        const change = await apply(catalogue, found, file, plan, { dryRun }).catch((error) =>
          failureOf(catalogue, photo, file.path, error),
        );
        if (change) yield change;
      }
    } catch (error) {
      yield failureOf(catalogue, photo, photo, error);
    }
  }
  for (const [photo, fingerprint] of photos) {
    signal?.throwIfAborted();
    for await (const change of undo(photo, fingerprint)) {
      count(counts, change);
      await onFile?.(change);
    }
  }
  const { updated, deleted, failed, withdrawn, rejected } = counts;
  return { updated, deleted, failed, withdrawn, rejected };
}
