import { basename, dirname, join } from "node:path";
import type { Catalogue } from "../catalogue/catalogue.js";
import type { Source } from "../catalogue/sources.js";
import { exists } from "../core/files.js";
import { folderSettings } from "../keywords/settings.js";
import { type FolderState, isAbsent, keyIn } from "./folders.js";
import type { Change } from "./updater.js";

/** A folder of the source `source` that is now at `to`. */
export interface FolderMove {
  source: Source<FolderState>;
  from: string;
  to: string;
}

/** So many of a folder's photos are looked for at its new place, and so many of a new folder's are fingerprinted. */
const SAMPLE = 20;
const PROBES = 3;

/** Finds, before anything is encoded, where folders that have something to remember have gone. */
export async function findFolderMoves(catalogue: Catalogue, changes: readonly Change[]): Promise<FolderMove[]> {
  const sources = catalogue.sources.list<FolderState>("folder");
  if (!sources.some(({ state }) => state.exclude?.length) && folderSettings(catalogue).length === 0) return [];
  const moves: FolderMove[] = [];
  const [probed, tried] = [new Map<string, number>(), new Set<string>()];
  for (const change of changes.filter(({ picture }) => picture === null)) {
    const probes = probed.get(dirname(change.path)) ?? 0;
    if (probes >= PROBES) continue;
    probed.set(dirname(change.path), probes + 1);
    const opened = await change.open().catch(() => undefined);
    for (const old of catalogue.photos.readable(opened ? catalogue.photos.allShowing(opened.fingerprint) : [])) {
      const source = sources.find(({ location }) => location === old.source.location);
      let [from, to] = [dirname(old.path), dirname(change.path)];
      if (!source || basename(old.path) !== basename(change.path) || (await exists(old.path))) continue;
      while (from !== source.location && basename(from) === basename(to) && (await isAbsent(dirname(from))))
        [from, to] = [dirname(from), dirname(to)];
      if (tried.has(`${from}\0${to}`)) continue;
      tried.add(`${from}\0${to}`);
      if ((await isAbsent(from)) && (await isMostlyAt(catalogue, { source, from, to })))
        moves.push({ source, from, to });
    }
  }
  return moves;
}

async function isMostlyAt(catalogue: Catalogue, { source, from, to }: FolderMove): Promise<boolean> {
  const prefix = keyIn(source.location, from) ?? "";
  const known = catalogue.photos.known({ source: source.id, prefix });
  const sample = known.filter((_, at) => at % Math.ceil(known.length / SAMPLE) === 0);
  const found = await Promise.all(sample.map(([, key]) => exists(join(to, key.slice(prefix.length)))));
  return 2 * found.filter(Boolean).length >= sample.length;
}

/** A folder that is absent, most of whose pictures have turned up elsewhere since the last whole run, has moved. */
export async function dropMovedFolders(catalogue: Catalogue): Promise<string[]> {
  const [settled, newest] = [catalogue.setting<number>("settled") ?? 0, catalogue.photos.newest()];
  if (newest <= settled) return [];
  const moved: string[] = [];
  for (const { id, location } of catalogue.sources.list("folder")) {
    if (!(await isAbsent(location))) continue;
    const { photos, failed } = catalogue.sources.count(id);
    if (2 * catalogue.sources.countSeenElsewhere(id, settled) <= photos - failed) continue;
    catalogue.database.transaction(() => {
      catalogue.departures.note(catalogue.photos.ids([{ source: id, prefix: "" }]));
      catalogue.sources.remove(id);
    });
    moved.push(location);
  }
  catalogue.setSetting("settled", newest);
  return moved;
}
