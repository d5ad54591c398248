import type { Dirent } from "node:fs";
import { readdir, realpath, stat } from "node:fs/promises";
import { join } from "node:path";
import { RAW_NAME } from "./signature.js";

/** Formats that cannot be read are listed too, so that they are reported and not silently passed over. */
export const PHOTO_NAME = /\.(jpe?g|jpe|jfif|png|webp|tiff?|gif|avif|hei[cf]|hif|jxl|bmp)$/i;
const JUNK_NAME = /^(\..*|@eaDir|#recycle|#snapshot|\$RECYCLE\.BIN|System Volume Information|__MACOSX|.*\.lrdata)$/is;

/**
 * Lists the photos under each path, depth first and sorted by name. A path that is not a readable folder is
 * listed as it is, whatever its name, so that reading it reports the cause.
 */
export async function* findPhotos(
  paths: readonly string[],
  skippedFolders: readonly string[] = [],
): AsyncGenerator<string> {
  const skipped = new Set(await Promise.all(skippedFolders.map((folder) => realpath(folder).catch(() => folder))));
  const visited = new Set<string>();

  async function* walk(path: string, isRoot: boolean): AsyncGenerator<string> {
    let entries: Dirent[];
    try {
      const real = await realpath(path);
      entries = await readdir(path, { withFileTypes: true });
      if (visited.has(real) || (!isRoot && (skipped.has(real) || entries.some(({ name }) => name === ".nomedia"))))
        return;
      visited.add(real);
    } catch {
      yield path;
      return;
    }
    for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
      if (JUNK_NAME.test(entry.name)) continue;
      const child = join(path, entry.name);
      const target = entry.isSymbolicLink() ? await stat(child).catch(() => entry) : entry;
      if (target.isDirectory()) yield* walk(child, false);
      else if (PHOTO_NAME.test(entry.name) || RAW_NAME.test(entry.name)) yield child;
    }
  }

  for (const path of paths) yield* walk(path, true);
}
