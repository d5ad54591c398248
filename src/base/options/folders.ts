import { join, resolve } from "node:path";
import envPaths from "env-paths";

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
