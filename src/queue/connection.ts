import { Redis } from "ioredis";
import { abortable } from "../base/concurrency.js";
import { FewtagsError, messageOf } from "../base/errors.js";
import type { Listener } from "../base/records.js";
import { type Address, parseAddress } from "./address.js";
import { PREFIX } from "./format.js";

const CONNECT_TIMEOUT_MS = 10_000;
const SOCKET_TIMEOUT_MS = 60_000;
const MAX_RETRY_MS = 2000;
const REPORT_INTERVAL_MS = 60_000;
const MIN_VERSION = "6.2";

/** A connection to Redis. Opening it must succeed. After that it reconnects without limit, and commands wait for it. */
export class Connection {
  readonly redis: Redis;
  /** The server's `maxmemory`. */
  maxMemoryBytes = Number.POSITIVE_INFINITY;
  readonly #reportedMs = new Map<string, number>();
  #state: "opening" | "up" | "down" | "closed" = "opening";

  private constructor(
    private readonly address: Address,
    private readonly onEvent?: Listener,
  ) {
    this.redis = new Redis({
      ...address.options,
      lazyConnect: true,
      maxRetriesPerRequest: null,
      retryStrategy: (tries) => (this.#isOpen ? Math.min(100 * tries, MAX_RETRY_MS) : null),
      // A machine that loses its power closes no socket.
      socketTimeout: SOCKET_TIMEOUT_MS,
      disconnectTimeout: 200,
      // Otherwise a server may send us to an address that the user never gave.
      maintNotifications: "disabled",
    });
    this.redis.on("error", (error) => this.report(error));
    this.redis.on("close", () => this.#transition("up", "down", `Lost ${this.safeUrl}. Waiting for it to come back.`));
    this.redis.on("ready", () => this.#transition("down", "up", `${this.safeUrl} is back.`));
  }

  static async open(
    url: string,
    { onEvent, signal }: { onEvent?: Listener; signal?: AbortSignal },
  ): Promise<Connection> {
    const connection = new Connection(parseAddress(url), onEvent);
    const [failed, timeout] = [new AbortController(), AbortSignal.timeout(CONNECT_TIMEOUT_MS)];
    // `connect` rejects only with "Connection is closed", and for a wrong database not at all.
    connection.redis.once("error", (error) => failed.abort(error));
    try {
      await abortable(connection.#check(), AbortSignal.any([failed.signal, timeout, ...(signal ? [signal] : [])]));
    } catch (error) {
      connection.close();
      signal?.throwIfAborted();
      const reason = timeout.aborted
        ? `it did not answer in ${CONNECT_TIMEOUT_MS / 1000} s`
        : connection.#explain(error);
      // No cause is kept, since the client's errors carry their command, which may be the one with the password.
      throw new FewtagsError("QUEUE_UNAVAILABLE", `cannot use the queue at ${connection.safeUrl}: ${reason}`);
    }
    connection.#state = "up";
    return connection;
  }

  get safeUrl(): string {
    return this.address.safeUrl;
  }

  get isUp(): boolean {
    return this.#state === "up";
  }

  /** What BullMQ's classes need. Its own check of the server prints, so `#check` does that. */
  get bullOptions() {
    return { connection: this.redis, prefix: PREFIX, skipVersionCheck: true };
  }

  notice(message: string): void {
    if (this.#state !== "closed") this.onEvent?.({ type: "notice", message });
  }

  /** Reports an error reply, at most once a minute for each kind. A lost connection has its own notice. */
  readonly report = (error: unknown): void => {
    if (!this.#isOpen || !isReplyError(error)) return;
    const [kind] = messageOf(firstErrorOf(error)).split(" ");
    if (performance.now() - (this.#reportedMs.get(kind) ?? -REPORT_INTERVAL_MS) < REPORT_INTERVAL_MS) return;
    this.#reportedMs.set(kind, performance.now());
    this.notice(`${this.safeUrl} refused a command, which will be tried again: ${this.#explain(error)}`);
  };

  /** Settles as the work does, or with undefined as soon as Redis is down. For clean-up, which must not hang. */
  async whileUp<T>(work: () => Promise<T>): Promise<T | undefined> {
    if (!this.isUp) return undefined;
    let onClose = () => {};
    const lost = new Promise<undefined>((resolve) => {
      onClose = () => resolve(undefined);
    });
    this.redis.once("close", onClose);
    return Promise.race([work(), lost]).finally(() => this.redis.off("close", onClose));
  }

  close(): void {
    this.#state = "closed";
    this.redis.disconnect();
  }

  get #isOpen(): boolean {
    return this.#state === "up" || this.#state === "down";
  }

  #transition(from: "up" | "down", to: "up" | "down", message: string): void {
    if (this.#state !== from) return;
    this.#state = to;
    this.notice(message);
  }

  async #check(): Promise<void> {
    await this.redis.connect();
    const info = await this.redis.info();
    const field = (name: string) => new RegExp(`^${name}:(\\S+)`, "m").exec(info)?.[1];
    const [version = MIN_VERSION, policy = "noeviction"] = ["redis_version", "maxmemory_policy"].map(field);
    if (version.localeCompare(MIN_VERSION, "en", { numeric: true }) < 0)
      throw new Error(`it is Redis ${version}, and ${MIN_VERSION} or later is needed`);
    if (field("cluster_enabled") === "1") throw new Error("it is part of a cluster, and a single server is needed");
    // A replica, or a user who may not write, fails here and not in mid-run.
    await this.redis.del(`${PREFIX}:check`);
    this.maxMemoryBytes = Number(field("maxmemory")) || this.maxMemoryBytes;
    if (policy !== "noeviction")
      this.notice(`${this.safeUrl} may evict jobs when it is full; set its maxmemory-policy to noeviction.`);
  }

  #explain(error: unknown): string {
    const { password, tls } = this.address.options;
    // A host with several addresses fails with a code and no message.
    const message = messageOf(firstErrorOf(error)).trim() || String((error as NodeJS.ErrnoException).code);
    if (message.startsWith("NOAUTH")) return "it needs a password; put that in the URL or in FEWTAGS_QUEUE_PASSWORD";
    if (message.startsWith("WRONGPASS")) return "it refused the user or password";
    if (/^(Unknown RESP type|Protocol error)/.test(message)) return "it does not answer as Redis does";
    if (/self.signed|unable to (get|verify)/i.test(message))
      return `${message}; name its authority in NODE_EXTRA_CA_CERTS`;
    if (/ECONNRESET|EPIPE|is closed|socket disconnected|wrong version/.test(message))
      return `it closed the connection; perhaps its URL starts with ${tls ? "redis" : "rediss"}://`;
    return password ? message.replaceAll(password, "***") : message;
  }
}

/** A refused transaction says only that one of its commands was refused. */
function firstErrorOf(error: unknown): unknown {
  return (error as { previousErrors?: unknown[] }).previousErrors?.[0] ?? error;
}

/** Whether the server itself answered with an error. */
export function isReplyError(error: unknown): boolean {
  return (error as Error).name === "ReplyError";
}

/** The replies of a transaction, or the first of its errors. */
export function repliesOf(results: [Error | null, unknown][] | null): unknown[] {
  return (results ?? []).map(([error, reply]) => {
    if (error) throw error;
    return reply;
  });
}
