import { Queue, QueueEvents } from "bullmq";
import type { Connection } from "./connection.js";
import { jobDataOf, type Kind, keysOf, MAX_RESULT_BYTES, queueName } from "./format.js";

/** Renewed while an indexer waits, so only those of a killed one expire. */
const PIXELS_SECONDS = 600;
/** An encoder's error may be one worker's alone. */
const ATTEMPTS = 3;

/** An indexer's side of one BullMQ queue. Every step may be repeated, or cut short, without harm. */
export class JobClient {
  readonly #queue: Queue;
  readonly #events: QueueEvents;

  /** `onEnded` is told of each job that ends, any indexer's, but not while Redis is down. */
  constructor(
    private readonly connection: Connection,
    private readonly kind: Kind,
    onEnded: (id: string) => void,
  ) {
    const defaultJobOptions = { attempts: ATTEMPTS, removeOnComplete: true, removeOnFail: true };
    this.#queue = new Queue(queueName(kind), { ...connection.bullOptions, defaultJobOptions }).on(
      "error",
      connection.report,
    );
    // From the start of the stream, which is short, since a job may end before this connection is up.
    this.#events = new QueueEvents(queueName(kind), {
      ...connection.bullOptions,
      lastEventId: "0",
      blockingTimeout: 2000,
    })
      .on("error", connection.report)
      .on("completed", ({ jobId }) => onEnded(jobId));
  }

  /** Takes a job's result out of Redis. If there is none yet, it sends whatever of the job Redis lacks. */
  async advance(id: string, data: Uint8Array): Promise<Buffer | undefined> {
    const [{ redis }, keys] = [this.connection, keysOf(this.kind, id)];
    // A script reads the three at one instant, and unlike a transaction it also runs on a full server.
    const script = `local result = redis.call('GETRANGE', KEYS[1], 0, ARGV[1])
      redis.call('DEL', KEYS[1])
      return { result, redis.call('EXPIRE', KEYS[2], ARGV[2]), redis.call('EXISTS', KEYS[3]) }`;
    const args = [keys.result, keys.pixels, this.#queue.toKey(id), MAX_RESULT_BYTES, PIXELS_SECONDS];
    const [result, hasPixels, hasJob] = (await redis.callBuffer("eval", script, 3, ...args)) as [
      Buffer,
      number,
      number,
    ];
    if (result.length > 0) return result;
    if (!hasPixels)
      await redis.set(keys.pixels, Buffer.from(data.buffer, data.byteOffset, data.length), "EX", PIXELS_SECONDS);
    // BullMQ ignores a job whose id it already has.
    if (!hasJob || !hasPixels) await this.#queue.add("encode", jobDataOf(this.kind), { jobId: id });
    return undefined;
  }

  async close(): Promise<void> {
    await Promise.allSettled([this.#events.close(), this.#queue.close()]);
  }
}
