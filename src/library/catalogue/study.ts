import { randomUUID } from "node:crypto";
import type { Database } from "./database.js";
import type { Word } from "./tags.js";

/** In alphabetical order, so that a study is the same whichever way round it is asked for. */
export type Methods = readonly [a: string, b: string];
export type Choice = "a" | "b" | "tie";

export interface Pair {
  id: number;
  fingerprint: string;
  lists: Record<"a" | "b", Pick<Word, "id" | "name">[]>;
  /** The owner's, when the pair was made, as paths from the top down. */
  keywords: string[][];
  salt: string;
}

const PAIR = `json_object('id', id, 'fingerprint', fingerprint, 'lists', json(lists), 'keywords', json(keywords), 'salt', salt)`;

/** The subject study's pairs of lists, and the votes on them. */
export class Study {
  constructor(private readonly database: Database) {}

  pair(id: number): Pair | undefined {
    return this.#pairs("id = ?", id)[0];
  }

  pairs(methods: Methods): Pair[] {
    return this.#pairs("a = ? AND b = ?", ...methods);
  }

  /** The oldest that the voter has not judged, and whose picture is still in use. */
  unjudged(methods: Methods, voter: string): Pair | undefined {
    const isShown = "SELECT 1 FROM pictures WHERE fingerprint = study_pairs.fingerprint AND unused_since IS NULL";
    const isJudged = "SELECT 1 FROM study_votes WHERE pair = study_pairs.id AND voter = ?";
    const filter = `a = ? AND b = ? AND NOT EXISTS (${isJudged}) AND EXISTS (${isShown}) ORDER BY id LIMIT 1`;
    return this.#pairs(filter, ...methods, voter)[0];
  }

  /** Pictures in use that are in no pair: first those with an accepted tag, then by fingerprint, as good as at random. */
  unpaired(methods: Methods, model: string, count: number): Map<number, string> {
    const isPaired = "SELECT 1 FROM study_pairs WHERE a = ? AND b = ? AND fingerprint = pictures.fingerprint";
    const among = (filter: string) =>
      this.database.tuples<[id: number, fingerprint: string]>(
        "id, fingerprint",
        `(SELECT id, fingerprint FROM pictures WHERE ${filter} AND +model = ? AND unused_since IS NULL
          AND NOT EXISTS (${isPaired}) ORDER BY fingerprint LIMIT ?)`,
        ...[model, ...methods, count],
      );
    const hasAccepted = "fingerprint IN (SELECT fingerprint FROM corrections WHERE verdict = 'accepted')";
    return new Map([...among(hasAccepted), ...among("true")]);
  }

  add(methods: Methods, { fingerprint, lists, keywords }: Omit<Pair, "id" | "salt">): void {
    const values = [...methods, fingerprint, JSON.stringify(lists), JSON.stringify(keywords), randomUUID()];
    this.database.run("INSERT OR IGNORE INTO study_pairs VALUES (NULL, ?, ?, ?, ?, ?, ?)", ...values);
  }

  /** It replaces the voter's earlier vote on the pair. */
  vote(pair: number, voter: string, choice: Choice): void {
    this.database.run("REPLACE INTO study_votes VALUES (?, ?, ?, ?)", pair, voter, choice, new Date().toISOString());
  }

  votes(methods: Methods): [pair: number, voter: string, choice: Choice][] {
    const rows = "study_votes JOIN study_pairs ON id = pair WHERE a = ? AND b = ?";
    return this.database.tuples("pair, voter, choice", rows, ...methods);
  }

  #pairs(filter: string, ...values: (string | number)[]): Pair[] {
    return this.database.tuples<[Pair]>(PAIR, `(SELECT * FROM study_pairs WHERE ${filter})`, ...values).flat();
  }
}
