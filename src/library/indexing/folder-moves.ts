import { basename, dirname, join } from "node:path";
import { exists } from "../../base/files.js";
import type { Catalogue } from "../catalogue/catalogue.js";
import type { Source } from "../catalogue/sources.js";
import type { FileRecord } from "../keywords/record/record.js";
import { folderSettings, holdsEmbedded } from "../keywords/settings.js";
import { type FolderState, findPlace, isAbsent, keyIn, scopeOf } from "../sources/folders.js";
import type { Change } from "./updater.js";

/** A folder that is now at `to`, and the exclusions that it had. */
export interface FolderMove {
  from: string;
  to: string;
  exclude: string[];
  /** It was emptied into a folder that had photos already. */
  isMerged?: boolean;
  /** The photos there have our keywords in them, which those of an earlier backup would not. */
  isEmbedded?: boolean;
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
      const move = (await isAbsent(from)) && (await moveOf(catalogue, source, from, to));
      if (move) moves.push(move);
    }
  }
  return moves;
}

/** Undefined unless at least half of a sample of a folder's photos are at the new place. */
async function moveOf(
  catalogue: Catalogue,
  source: Source<FolderState>,
  from: string,
  to: string,
): Promise<FolderMove | undefined> {
  const { photos, journal } = catalogue;
  const prefix = keyIn(source.location, from) ?? "";
  const known = photos.known({ source: source.id, prefix });
  const sample = known
    .filter((_, at) => at % Math.ceil(known.length / SAMPLE) === 0)
    .map(([id, key]) => ({ id, path: join(to, key.slice(prefix.length)) }));
  const found = await Promise.all(sample.map(({ path }) => exists(path)));
  if (2 * found.filter(Boolean).length < sample.length) return undefined;
  const holding = sample.flatMap(({ id, path }) =>
    [...photos.readable([id])].map(({ fingerprint }) =>
      holdsEmbedded(path, journal.ofVersions<FileRecord>(fingerprint)),
    ),
  );
  const place = await findPlace(catalogue, to);
  const isMerged = place && photos.ids([scopeOf(place)]).length > 0;
  return {
    from,
    to,
    exclude: source.state.exclude ?? [],
    isMerged,
    isEmbedded: (await Promise.all(holding)).includes(true),
  };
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
