import type { Database } from "./database.js";
import { pathIn } from "./photos.js";

/** A picture that has left a path, which is how verdicts find its next version. */
export interface Departure {
  path: string;
  fingerprint: string;
  /** `new` until a run has looked into it, `lost` while no photo has its verdicts, and then `settled`. */
  state: "new" | "lost" | "settled";
  hasVerdicts: boolean;
  /** It has verdicts, or we wrote keywords for it. */
  matters: boolean;
}

/** A photo that has gained a picture. */
export interface Arrival {
  path: string;
  fingerprint: string;
  /** The catalogue had never seen it. */
  isNew: boolean;
}

const PLACED = "photos JOIN sources ON sources.id = source JOIN pictures ON pictures.id = picture";
const HAS_VERDICTS = "EXISTS (SELECT 1 FROM verdicts WHERE verdicts.fingerprint = departures.fingerprint)";
/** Its files may also have been written for an earlier version of it. */
const IS_WRITTEN = `(EXISTS (SELECT 1 FROM journal WHERE journal.fingerprint = departures.fingerprint)
  OR EXISTS (SELECT 1 FROM edits WHERE edits.fingerprint = departures.fingerprint))`;
const IS_KEPT = "EXISTS (SELECT 1 FROM pictures WHERE pictures.fingerprint = departures.fingerprint)";

/** Which pictures have left which paths, and which have come, kept from one run to the next in case of a kill. */
export class Departures {
  constructor(private readonly database: Database) {}

  /** Notes that some photos are about to lose their pictures. */
  note(photos: readonly number[]): void {
    const { database } = this;
    const rows = database.tuples<[string, string, string, string]>(
      "kind, location, key, fingerprint",
      `${PLACED} WHERE photos.id IN (SELECT value FROM json_each(?))`,
      JSON.stringify(photos),
    );
    if (rows.length === 0) return;
    const pairs = rows.map(([kind, location, key, fingerprint]) => [pathIn({ kind, location }, key), fingerprint]);
    database.run(
      "REPLACE INTO departures SELECT NULL, value ->> 0, value ->> 1, 'new' FROM json_each(?)",
      JSON.stringify(pairs),
    );
  }

  noteArrival(photo: number, isNew: boolean): void {
    this.database.run("REPLACE INTO arrivals VALUES (?, ?)", photo, Number(isNew));
  }

  arrivals(): Arrival[] {
    return this.database
      .tuples<[string, string, string, string, number]>(
        "kind, location, key, fingerprint, new",
        `${PLACED} JOIN arrivals ON photo = photos.id`,
      )
      .map(([kind, location, key, fingerprint, isNew]) => ({
        path: pathIn({ kind, location }, key),
        fingerprint,
        isNew: isNew > 0,
      }));
  }

  /** Whether some photo has shown a picture since before the arrivals. */
  hasStayed(fingerprint: string): boolean {
    const sql = `SELECT 1 FROM ${PLACED} WHERE fingerprint = ? AND photos.id NOT IN (SELECT photo FROM arrivals)`;
    return this.database.value(sql, fingerprint) !== undefined;
  }

  /** Those that are new, or lost while their picture's bag is still kept. The latest first. */
  open(): Departure[] {
    return this.database
      .tuples<[string, string, Departure["state"], number, number]>(
        "path, fingerprint, state, judged, written",
        `(SELECT *, ${HAS_VERDICTS} AS judged, ${IS_WRITTEN} AS written FROM departures WHERE state <> 'settled' AND ${IS_KEPT} ORDER BY id DESC)`,
      )
      .map(([path, fingerprint, state, judged, written]) => ({
        path,
        fingerprint,
        state,
        hasVerdicts: judged > 0,
        matters: judged + written > 0,
      }));
  }

  /** The last picture with verdicts to have left a path, other than `but`. One whose verdicts are lost comes first. */
  lastAt(path: string, but: string): string | undefined {
    return this.database.value(
      `SELECT fingerprint FROM departures WHERE path = ? AND fingerprint <> ? AND ${HAS_VERDICTS} ORDER BY state = 'lost' DESC, id DESC`,
      path,
      but,
    );
  }

  noteEdit(earlier: string, fingerprint: string): void {
    this.database.run("INSERT OR IGNORE INTO edits VALUES (?, ?)", fingerprint, earlier);
  }

  mark(fingerprint: string, state: Departure["state"]): void {
    this.database.run(
      "UPDATE departures SET state = ? WHERE fingerprint = ? AND state <> 'settled'",
      state,
      fingerprint,
    );
  }

  /** Forgets the arrivals, and settles the new departures that are left. Only those with verdicts are worth keeping. */
  settleNew(): void {
    this.database.run("DELETE FROM arrivals WHERE true");
    this.database.run(`DELETE FROM departures WHERE NOT ${HAS_VERDICTS} AND NOT (state = 'lost' AND ${IS_KEPT})`);
    this.database.run("UPDATE departures SET state = 'settled' WHERE state = 'new'");
  }
}
