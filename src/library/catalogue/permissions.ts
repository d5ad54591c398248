import { realpathSync, statSync, writeFileSync } from "node:fs";
import { makePrivate, PRIVATE_FILE } from "../../base/privacy.js";

/** What is added to a catalogue's path to name the catalogue and what is kept beside it. */
const CATALOGUE_ENDINGS = ["", "-wal", "-shm", "-journal", ".lock", ".heads"];

/** SQLite never gives a file this mode, so it is the owner's own choice to share the catalogue with a group. */
const SHARED_MODE = 0o660;

/**
 * Makes an empty file that is private from its first moment, since whoever has opened a file can read it for ever.
 * SQLite gives its logs the same mode. A file that exists is not opened, as closing it would drop this process's locks.
 */
export function createCatalogueFile(path: string): void {
  try {
    writeFileSync(path, "", { flag: "wx", mode: PRIVATE_FILE });
  } catch {
    // It exists, or SQLite is about to say why it cannot.
  }
}

export function isSharedWithGroup(path: string): boolean {
  return ((statSync(path, { throwIfNoEntry: false })?.mode ?? 0) & 0o777) === SHARED_MODE;
}

export function makeCataloguePrivate(given: string): void {
  const path = realpathSync(given);
  if (isSharedWithGroup(path)) return;
  for (const ending of CATALOGUE_ENDINGS) makePrivate(path + ending);
}
