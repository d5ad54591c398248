import { join } from "node:path";
import { makePrivate } from "../privacy.js";

/** The cache's folders that tell of their owner's photos and words. The rest of it holds models, and may be shared. */
export const PRIVATE_CACHES = { thumbnails: "thumbnails-1", bags: "bags", words: "words" };

export function makeCachePrivate(cacheDir: string): void {
  for (const name of Object.values(PRIVATE_CACHES)) makePrivate(join(cacheDir, name));
}
