import type { Context } from "./context.js";
import { placesIn, scopeOf } from "./folders.js";

/** Drops some folders' photos, and returns how many. The caller holds the lock. */
export async function forgetFolders({ catalogue }: Context, folders: readonly string[]): Promise<number> {
  const { photos, sources, pictures, database } = catalogue;
  const places = (await Promise.all(folders.map((folder) => placesIn(catalogue, folder)))).flat();
  return database.transaction(() => {
    const ids = photos.ids(places.map(scopeOf));
    photos.forget(ids);
    for (const { source, prefix } of places) if (!prefix) sources.forget(source);
    pictures.sweep(0);
    return ids.length;
  });
}
