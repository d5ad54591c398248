import { setTimeout } from "node:timers/promises";
import { Worker } from "bullmq";
import { FewtagsError } from "../base/errors.js";
import { checkOptions } from "../base/options/options.js";
import { Engine } from "../tagger/engine.js";
import type { MachineOptions } from "../tagger/types.js";
import { Connection, isReplyError } from "./connection.js";
import { type Kind, kindOf, mismatch, queueName } from "./format.js";
import { Heartbeat, type Member } from "./heartbeat.js";
import { DEFAULT_LEASE_SECONDS, WORKER_OPTIONS, type WorkerOptions } from "./options.js";
import { Processor } from "./processor.js";

type Encoder = Pick<Engine, "model" | "quality" | "size" | "threads" | "inFlight" | "encode" | "close">;

const RETRY_MS = 1000;
/** Five minutes, by default. */
const JOB_TIMEOUT_LEASES = 20;

/** When a full or read-only Redis refuses to hand out a job, BullMQ asks again at once, which takes a whole core. */
class BackoffWorker extends Worker {
  protected override async moveToActive(token: string, name?: string) {
    return super.moveToActive(token, name).catch(async (error) => {
      if (isReplyError(error)) await setTimeout(RETRY_MS);
      throw error;
    });
  }
}

/** Opens the model, and encodes the pixels that indexers put in the queue at `url` until it is closed. */
export function startWorker(url: string, options: WorkerOptions = {}): Promise<QueueWorker> {
  return QueueWorker.start(url, options, Engine.open);
}

/** Encodes jobs from the queue. It keeps its process alive. */
export class QueueWorker {
  /** The queue's URL without its password. */
  readonly url: string;
  /** The jobs that it takes at once. */
  readonly slots: number;
  /** Resolves when it has closed. Rejects if it closed itself, because its encoder kept failing. */
  readonly stopped: Promise<void>;
  readonly #connection: Connection;
  readonly #engine: Encoder;
  readonly #kind: Kind;
  readonly #heartbeat: Heartbeat;
  readonly #processor: Processor;
  readonly #worker: Worker;
  #stop: (fault?: FewtagsError) => void = () => {};
  #refusal?: string;

  private constructor(connection: Connection, engine: Encoder, leaseMs: number) {
    this.#connection = connection;
    this.#engine = engine;
    this.#kind = kindOf(engine);
    this.url = connection.safeUrl;
    // Half of them are on their way over the network while the others are encoded.
    this.slots = engine.inFlight;
    this.#heartbeat = new Heartbeat(connection, "workers", this.#kind, this.slots, leaseMs);
    this.#processor = new Processor(connection, this.#kind, engine, JOB_TIMEOUT_LEASES * leaseMs, (fault) =>
      this.#stop(fault),
    );
    this.#worker = new BackoffWorker(queueName(this.#kind), (job) => this.#processor.process(job), {
      ...connection.bullOptions,
      autorun: false,
      concurrency: this.slots,
      lockDuration: leaseMs,
      stalledInterval: Math.ceil(leaseMs / 4),
      // The processor decides when to give a job up.
      maxStalledCount: 1e9,
      drainDelay: 2,
      runRetryDelay: RETRY_MS,
    });
    this.#worker.on("error", connection.report).on("failed", (_, error) => connection.report(error));
    this.stopped = new Promise<FewtagsError | undefined>((resolve) => {
      this.#stop = resolve;
    }).then(async (fault) => {
      await this.#shutDown();
      if (fault) throw fault;
    });
    this.stopped.catch(() => {});
  }

  /** @internal Tests and benchmarks hand it a stand-in for the model. */
  static async start(
    url: string,
    given: WorkerOptions,
    openEngine: (options: MachineOptions) => Promise<Encoder>,
  ): Promise<QueueWorker> {
    const { lease = DEFAULT_LEASE_SECONDS, ...machine } = checkOptions(given, WORKER_OPTIONS);
    const connection = await Connection.open(url, machine);
    const engine = await openEngine(machine).catch((error) => {
      connection.close();
      throw error;
    });
    const worker = new QueueWorker(connection, engine, Math.round(1000 * lease));
    try {
      await worker.#begin(machine.signal);
      return worker;
    } catch (error) {
      await worker.close();
      throw error;
    }
  }

  /** How many pictures it has encoded. */
  get encoded(): number {
    return this.#processor.encoded;
  }

  /** Takes no more jobs, finishes the active ones, and frees the model. */
  close(): Promise<void> {
    this.#stop();
    return this.stopped.catch(() => {});
  }

  async #begin(signal?: AbortSignal): Promise<void> {
    const refusal = this.#mismatchWith((await this.#connection.whileUp(() => this.#heartbeat.others())) ?? []);
    if (refusal) throw new FewtagsError("MODEL_MISMATCH", `this worker is refused at ${this.url}: ${refusal}`);
    // A worker with too little memory for its model must die now, or the crash would be counted against a photo.
    const { size, threads } = this.#engine;
    const blank = { size, data: new Uint8Array(3 * size * size) };
    await Promise.all(Array.from({ length: threads }, () => this.#engine.encode(blank, signal)));
    signal?.throwIfAborted();
    this.#heartbeat.join((indexers) => {
      const now = this.#mismatchWith(indexers);
      if (now && now !== this.#refusal) this.#connection.notice(`This worker is refused, and gets no jobs: ${now}.`);
      this.#refusal = now;
    });
    this.#worker.run().catch(this.#connection.report);
  }

  /** Undefined if some indexer can use this worker, or none is there yet. */
  #mismatchWith(indexers: readonly Member[]): string | undefined {
    const reasons = indexers.map(({ kind }) => mismatch(this.#kind, kind));
    return reasons.every(Boolean) ? reasons[0] : undefined;
  }

  async #shutDown(): Promise<void> {
    // BullMQ's close waits for active jobs, which cannot finish while Redis is down. Then it is forced.
    const closing = this.#worker.close(!this.#connection.isUp);
    await this.#connection.whileUp(() => closing);
    await this.#heartbeat.leave();
    this.#connection.close();
    await this.#worker.getBackend().close(true);
    await this.#engine.close();
  }
}
