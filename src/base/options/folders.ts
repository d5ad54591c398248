import { join, resolve } from "node:path";
import envPaths from "env-paths";
import { makePrivate } from "../privacy.js";

const userFolders = () => envPaths("fewtags", { suffix: "" });

/** Where models, converted graphs and word vectors are kept. All of it can be made again. */
export function cacheFolder(chosen?: string): string {
  return resolve(chosen ?? (process.env.FEWTAGS_CACHE_DIR || userFolders().cache));
}

export function cataloguePath(chosen?: string): string {
  return resolve(chosen ?? (process.env.FEWTAGS_CATALOGUE || join(userFolders().data, "catalogue.sqlite")));
}

export function defaultConfigPath(): string {
  return join(userFolders().config, "config.json");
}

/** The cache's folders that tell of their owner's photos and words. The rest of it holds models, and may be shared. */
export const PRIVATE_CACHES = { thumbnails: "thumbnails-1", bags: "bags", words: "words" };

export function makeCachePrivate(cacheDir: string): void {
  for (const name of Object.values(PRIVATE_CACHES)) makePrivate(join(cacheDir, name));
}
