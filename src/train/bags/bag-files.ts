import { readdir, rm, stat } from "node:fs/promises";
import { join, resolve } from "node:path";
import { digestOf } from "../../base/digest.js";
import { FewtagsError, messageOf } from "../../base/errors.js";
import { PRIVATE_CACHES } from "../../base/options/folders.js";

/** Where the cache keeps an encoder's bag of a photo, for the state that its file is now in. */
export async function bagFileOf(path: string, encoderId: string, cacheDir: string): Promise<string> {
  const { size, mtimeMs } = await stat(path);
  return join(cacheDir, PRIVATE_CACHES.bags, encoderId, digestOf([resolve(path), size, mtimeMs]));
}

export async function dropCachedBags(paths: readonly string[], cacheDir: string): Promise<void> {
  for (const encoderId of await readdir(join(cacheDir, PRIVATE_CACHES.bags)).catch(() => [])) {
    for (const path of paths) {
      const saved = await bagFileOf(path, encoderId, cacheDir).catch(() => undefined);
      if (saved === undefined) continue;
      await rm(saved, { force: true }).catch((cause) => {
        if (cause.code === "ENOTDIR") return;
        throw new FewtagsError("FILE_UNWRITABLE", `cannot delete ${saved}: ${messageOf(cause)}`, { cause });
      });
    }
  }
}
