import type { Database } from "./database.js";

export interface Source<State = Record<string, unknown>> {
  id: number;
  kind: string;
  location: string;
  /** What its kind of source needs to remember. */
  state: Partial<State>;
}

/** What a folder leaves out. */
export interface Excluding {
  exclude: string[];
  /** The last path of each folder that was left out, by its identity on the disk, so that it is known after a move. */
  excluded: Record<string, string>;
  /** The same for the folders that held something which was left out. */
  holders: Record<string, string>;
}

export function allExcludedBy(states: readonly Partial<Excluding>[]): Excluding {
  return {
    exclude: [...new Set(states.flatMap(({ exclude = [] }) => exclude))],
    excluded: Object.assign({}, ...states.map(({ excluded }) => excluded)),
    holders: Object.assign({}, ...states.map(({ holders }) => holders)),
  };
}

/** The places that hold photos. */
export class Sources {
  constructor(private readonly database: Database) {}

  list<State>(kind?: string): Source<State>[] {
    return this.database
      .all<Omit<Source, "state"> & { state: string }>(
        "SELECT id, kind, location, state FROM sources WHERE kind = coalesce(?, kind) ORDER BY kind, location",
        kind ?? null,
      )
      .map((row) => ({ ...row, state: JSON.parse(row.state) }));
  }

  /** Finds it, or adds it. */
  open<State>(kind: string, location: string): Source<State> {
    this.database.run("INSERT OR IGNORE INTO sources (kind, location) VALUES (?, ?)", kind, location);
    return this.list<State>(kind).find((source) => source.location === location) as Source<State>;
  }

  saveState({ id, state }: Source<object>): void {
    this.database.run("UPDATE sources SET state = ? WHERE id = ?", JSON.stringify(state), id);
  }

  move(id: number, location: string): void {
    this.database.run("UPDATE sources SET location = ? WHERE id = ?", location, id);
  }

  /** Gives one source's photos to another, with `prefix` before their keys, and removes it. */
  merge(from: number, into: number, prefix: string): void {
    this.database.transaction(() => {
      this.database.run("UPDATE OR IGNORE photos SET source = ?, key = ? || key WHERE source = ?", into, prefix, from);
      this.remove(from);
    });
  }

  /** Removes it with its photos, but keeps its exclusions for when the place is added again. */
  forget({ id, location, state }: Source<Excluding>): void {
    this.#saveForgotten(location, allExcludedBy([state]));
    this.remove(id);
  }

  /** Each folder that has exclusions, forgotten or not. */
  exclusions(): ({ folder: string } & Excluding)[] {
    const all = [...this.forgotten<Excluding>(), ...this.list<Excluding>("folder")];
    const byFolder = new Map(all.map(({ location, state }) => [location, allExcludedBy([state])]));
    return [...byFolder].flatMap(([folder, state]) => (state.exclude.length > 0 ? { folder, ...state } : []));
  }

  /** Adds exclusions to a folder, or keeps them for when it is added. */
  exclude(folder: string, added: Partial<Excluding>): void {
    const source = this.list<Excluding>("folder").find(({ location }) => location === folder);
    const { state = {} } = source ?? this.forgotten<Excluding>().find(({ location }) => location === folder) ?? {};
    const all = allExcludedBy([added, state]);
    if (source) this.saveState({ ...source, state: { ...state, ...all } });
    else this.#saveForgotten(folder, all);
  }

  #saveForgotten(location: string, state: Excluding): void {
    const others = this.forgotten().filter((each) => each.location !== location);
    const all = state.exclude.length > 0 ? [...others, { location, state }] : others;
    this.database.run("REPLACE INTO settings VALUES ('forgotten', ?)", JSON.stringify(all));
  }

  forgotten<State>(): Pick<Source<State>, "location" | "state">[] {
    return JSON.parse(this.database.value("SELECT value FROM settings WHERE name = 'forgotten'") ?? "[]");
  }

  /** With its photos. */
  remove(id: number): void {
    this.database.run("DELETE FROM sources WHERE id = ?", id);
  }

  count(id: number): { photos: number; failed: number } {
    const sql = "SELECT count(*) AS photos, count(*) - count(picture) AS failed FROM photos WHERE source = ?";
    return this.database.get(sql, id) ?? { photos: 0, failed: 0 };
  }

  /** How many of a source's photos show a picture that another source has gained since the photo `after`. */
  countSeenElsewhere(id: number, after: number): number {
    const gained = "SELECT picture FROM photos WHERE id > ?2 AND source <> ?1";
    return (
      this.database.value(`SELECT count(*) FROM photos WHERE source = ?1 AND picture IN (${gained})`, id, after) ?? 0
    );
  }
}
