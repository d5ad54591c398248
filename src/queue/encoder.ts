import { abortable } from "../base/concurrency.js";
import { FewtagsError } from "../base/errors.js";
import type { Pixels } from "../base/records.js";
import type { RemoteEncoder } from "../library/context/types.js";
import type { Connection } from "./connection.js";
import { jobIdOf, type Kind, pixelBytes, readResult } from "./format.js";
import { Heartbeat, type Member } from "./heartbeat.js";
import { JobClient } from "./job-client.js";
import { DEFAULT_LEASE_SECONDS } from "./options.js";
import { WorkerMonitor } from "./worker-monitor.js";

/** The queue's bounds, whatever the workers say. The bytes are held here too, for sending again. */
const [MIN_JOBS, MAX_JOBS, MAX_BYTES] = [16, 2048, 256e6];
/** A job with no event for this long is polled, since Redis may have lost the job or the event. */
const RECHECK_MS = 2000;

/** One picture being encoded. Callers with the same pixels share it. */
interface Task {
  id: string;
  data: Uint8Array;
  callers: Set<(result: Buffer) => void>;
  /** `notified` is `busy`, with an event that came meanwhile and calls for another check. */
  state: "idle" | "busy" | "notified";
  checkedMs: number;
}

/**
 * Encodes through workers. The indexer, not Redis, knows which jobs are open: it keeps each picture until its result is here,
 * and sends it again if it goes missing.
 */
export class QueueEncoder implements RemoteEncoder {
  readonly id: string;
  readonly size: number;
  readonly #tasks = new Map<string, Task>();
  /** Those that are in the queue, and those that wait for room in it. */
  readonly #sent = new Set<Task>();
  readonly #unsent = new Set<Task>();
  readonly #closing = new AbortController();
  readonly #jobs: JobClient;
  readonly #heartbeat: Heartbeat;
  readonly #monitor: WorkerMonitor;

  constructor(
    private readonly connection: Connection,
    private readonly kind: Kind,
    /** The length of the model's vectors. */
    private readonly dim: number,
    private readonly depth?: number,
  ) {
    // Workers differ in their arithmetic, so none is named.
    this.id = `${kind.model}-queue-${kind.quality}${kind.encoding}-bag${kind.bag}`;
    this.size = kind.size;
    this.#jobs = new JobClient(connection, kind, (id) => this.#advance(this.#tasks.get(id)));
    this.#monitor = new WorkerMonitor(kind, connection.safeUrl, (message) => connection.notice(message));
    this.#heartbeat = new Heartbeat(connection, "indexers", kind, 0, 1000 * DEFAULT_LEASE_SECONDS);
    this.#heartbeat.join((workers) => this.#onBeat(workers));
  }

  /** One job waits behind each that a worker holds. */
  get inFlight(): number {
    // A full Redis hands out no jobs, so it would stay full. The rest is for its buffers and other indexers.
    const bytes = Math.min(MAX_BYTES, this.connection.maxMemoryBytes / 4);
    const maxJobs = Math.min(MAX_JOBS, Math.ceil(bytes / pixelBytes(this.kind)));
    return this.depth ?? Math.min(maxJobs, Math.max(MIN_JOBS, 2 * this.#monitor.slots));
  }

  async encode({ size, data }: Pixels, signal?: AbortSignal): Promise<Uint8Array> {
    for (const each of [signal, this.#closing.signal]) each?.throwIfAborted();
    if (size !== this.size || data.length !== pixelBytes(this.kind))
      throw new FewtagsError(
        "INVALID_JOB",
        `a job must have ${this.size} × ${this.size} × 3 bytes, not ${data.length}`,
      );
    const task = this.#taskFor(data);
    let caller = (_: Buffer) => {};
    const result = new Promise<Buffer>((resolve) => {
      caller = resolve;
    });
    task.callers.add(caller);
    this.#fill();
    try {
      return readResult(await abortable(abortable(result, this.#closing.signal), signal), this.dim);
    } finally {
      // An abandoned job stays in Redis, and the next run finds its result.
      task.callers.delete(caller);
      if (task.callers.size === 0) this.#drop(task);
      // This lets go of the listener on `#closing`.
      caller(Buffer.alloc(0));
    }
  }

  async close(): Promise<void> {
    this.#closing.abort(new FewtagsError("CLOSED", "this queue is closed; open another"));
    await Promise.all([this.#heartbeat.leave(), this.#jobs.close()]);
  }

  #taskFor(data: Uint8Array): Task {
    const id = jobIdOf(data);
    const known = this.#tasks.get(id);
    if (known) return known;
    const task: Task = { id, data, callers: new Set(), state: "idle", checkedMs: 0 };
    this.#tasks.set(id, task);
    this.#unsent.add(task);
    return task;
  }

  #onBeat(workers: readonly Member[]): void {
    this.#monitor.update(workers, this.#tasks.size > 0);
    for (const task of this.#sent)
      if (task.state === "idle" && performance.now() - task.checkedMs > RECHECK_MS) this.#advance(task);
    this.#fill();
  }

  #fill(): void {
    for (const task of this.#unsent) {
      if (this.#sent.size >= this.inFlight || this.#closing.signal.aborted) return;
      this.#unsent.delete(task);
      this.#sent.add(task);
      this.#advance(task);
    }
  }

  async #advance(task: Task | undefined): Promise<void> {
    if (!task || !this.#sent.has(task)) return;
    const wasIdle = task.state === "idle";
    task.state = "notified";
    if (!wasIdle) return;
    while (task.state === "notified" && this.#sent.has(task)) {
      task.state = "busy" as Task["state"];
      const result = await this.#jobs.advance(task.id, task.data).catch(this.connection.report);
      if (!result) continue;
      this.#drop(task);
      for (const caller of task.callers) caller(result);
      this.#fill();
    }
    [task.state, task.checkedMs] = ["idle", performance.now()];
  }

  #drop(task: Task): void {
    if (this.#sent.delete(task) || this.#unsent.delete(task)) this.#tasks.delete(task.id);
  }
}
