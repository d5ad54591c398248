import type { Database } from "./database.js";

/** A server's asset as it was last read. */
export interface Sighting {
  /** By the server's clock. */
  updatedAt: string;
  /** Everyone's, as `parent/word`. */
  tags: string[];
}

/** They let a run pass over what has not changed, and `learn` do without the server. */
export class Sightings {
  constructor(private readonly database: Database) {}

  get(photo: number): Sighting | undefined {
    const rest = "sightings WHERE photo = ?";
    const [row] = this.database.tuples<[string, string[]]>("updated, json(tags)", rest, photo);
    return row && { updatedAt: row[0], tags: row[1] };
  }

  save(photo: number, { updatedAt, tags }: Sighting): void {
    this.database.run("REPLACE INTO sightings VALUES (?, ?, ?)", photo, updatedAt, JSON.stringify(tags));
  }
}
