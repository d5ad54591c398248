import { randomUUID } from "node:crypto";
import { hostname } from "node:os";
import { z } from "zod";
import { type Connection, repliesOf } from "./connection.js";
import { KIND, type Kind, PREFIX } from "./format.js";

type Role = "indexers" | "workers";

/** Later releases must still write these fields, so that a mismatch can be told. */
const MEMBER = z.object({ id: z.string(), host: z.string().max(255), kind: KIND, slots: z.int().min(0) });
export type Member = z.infer<typeof MEMBER>;

const MAX_INTERVAL_MS = 1000;

/**
 * Lists the queue's indexers and workers. Each member keeps alive a key that Redis expires, so the machines' clocks do not matter.
 * Indexers see workers, and workers see indexers.
 */
export class Heartbeat {
  readonly #self: Member;
  #timer?: NodeJS.Timeout;
  #hasLeft = false;

  constructor(
    private readonly connection: Connection,
    private readonly role: Role,
    kind: Kind,
    /** The jobs that it takes at once. */
    slots: number,
    private readonly leaseMs: number,
  ) {
    this.#self = { id: randomUUID(), host: hostname(), kind, slots };
  }

  /** Stays listed until `leave`, and at each beat gives `onBeat` the other side's members. */
  join(onBeat: (others: Member[]) => void): void {
    const beat = async () => {
      try {
        const { id } = this.#self;
        const listing = this.connection.redis
          .multi()
          .set(keyOf(this.role, id), JSON.stringify(this.#self), "PX", this.leaseMs);
        // A full server refuses this, and must still be read, so that results are taken out of it.
        await listing.sadd(keyOf(this.role), id).exec().then(repliesOf).catch(this.connection.report);
        const others = await this.others();
        if (!this.#hasLeft) onBeat(others);
      } catch (error) {
        this.connection.report(error);
      }
      if (!this.#hasLeft) this.#timer = setTimeout(beat, Math.min(MAX_INTERVAL_MS, this.leaseMs / 4));
    };
    beat();
  }

  async others(): Promise<Member[]> {
    const { redis } = this.connection;
    const role = this.role === "workers" ? "indexers" : "workers";
    const ids = await redis.smembers(keyOf(role));
    const entries = ids.length > 0 ? await redis.mget(ids.map((id) => keyOf(role, id))) : [];
    const gone = ids.filter((_, at) => entries[at] === null);
    if (gone.length > 0) await redis.srem(keyOf(role), gone);
    return entries.flatMap(membersIn);
  }

  async leave(): Promise<void> {
    this.#hasLeft = true;
    clearTimeout(this.#timer);
    const { connection, role } = this;
    const { id } = this.#self;
    await connection
      .whileUp(() => connection.redis.pipeline().del(keyOf(role, id)).srem(keyOf(role), id).exec())
      .catch(connection.report);
  }
}

function keyOf(role: Role, id?: string): string {
  return id === undefined ? `${PREFIX}:${role}` : `${PREFIX}:${role}:${id}`;
}

function membersIn(entry: string | null): Member[] {
  try {
    return [MEMBER.parse(JSON.parse(entry ?? ""))];
  } catch {
    return [];
  }
}
