import { type Stats, statSync } from "node:fs";

/** Synchronous, since that is several times faster for many files. */
export function statOf(path: string) {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
}

/** A folder keeps this through renames. Inode numbers are soon used again, so without a time of birth there is none. */
export function identityOf(status?: Stats): string {
  return status?.isDirectory() && status.birthtimeMs > 0 ? `${status.ino} ${status.birthtimeMs}` : "";
}
