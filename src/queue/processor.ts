import type { Job } from "bullmq";
import { abortable } from "../base/concurrency.js";
import { FewtagsError, messageOf } from "../base/errors.js";
import type { BagEncoder, Pixels } from "../base/records.js";
import { type Connection, repliesOf } from "./connection.js";
import { bagResult, failureResult, isJobId, type Kind, keysOf, pixelBytes, readJob } from "./format.js";
import { SharedLock } from "./shared-lock.js";

/** A photo is given up after this many workers have died while encoding only it. */
const MAX_CRASHES = 2;
/** Long enough that a nightly run does not kill workers anew each night. */
const CRASHES_SECONDS = 7 * 86_400;
/** A restarted indexer finds the results that came while it was away. */
const RESULT_SECONDS = 3600;
/** So many errors in a row are the worker's fault, and it would otherwise fail the whole library. */
const MAX_CONSECUTIVE_ERRORS = 12;

/** Turns a worker's jobs into results. Doing a job twice does no harm. */
export class Processor {
  encoded = 0;
  readonly #lock = new SharedLock();
  #consecutiveErrors = 0;

  constructor(
    private readonly connection: Connection,
    private readonly kind: Kind,
    private readonly encoder: Pick<BagEncoder, "encode">,
    /** A worker whose encoder hangs still renews its locks, so nothing else would take the job from it. */
    private readonly timeoutMs: number,
    private readonly onFatal: (error: FewtagsError) => void,
  ) {}

  /** When it throws, BullMQ tries the job again. A job that ends with no result is sent again by its indexer. */
  async process(job: Job): Promise<void> {
    const { id } = job;
    if (!isJobId(id)) return this.connection.notice("A job was refused, since its id is no checksum.");
    const [{ redis }, keys] = [this.connection, keysOf(this.kind, id)];
    // One byte too many is enough to refuse pixels that are too long, without fetching them.
    const reading = redis.getrangeBuffer(keys.pixels, 0, pixelBytes(this.kind));
    const [bytes, crashes] = await Promise.all([reading, redis.get(keys.crashes)]);
    // It has been done already, or its indexer is long gone.
    if (bytes.length === 0) return;
    const fail = async (reason: string) => {
      this.connection.notice(`Job ${id.slice(0, 12)} failed: ${reason}`);
      await this.#finish(id, failureResult(reason));
    };
    if (Number(crashes) >= MAX_CRASHES)
      return fail(`${MAX_CRASHES} workers died while encoding it alone; index it without the queue`);
    let pixels: Pixels;
    try {
      pixels = readJob(this.kind, id, job.data, bytes);
    } catch (error) {
      return fail(messageOf(error));
    }
    // BullMQ counts a stall against every job that a dead worker held, so its count does not single out the cause.
    const isSuspect = job.stalledCounter > 0 || crashes !== null;
    const outcome = await (isSuspect ? this.#encodeAlone(id, pixels) : this.#lock.shared(() => this.#encode(pixels)));
    if (outcome instanceof Uint8Array) return this.#finish(id, bagResult(outcome));
    if (job.attemptsMade + 1 < (job.opts.attempts ?? 1)) throw outcome;
    await fail(outcome.message);
  }

  /** A crash is counted first and cleared afterwards, so the count stays only if the worker dies. */
  #encodeAlone(id: string, pixels: Pixels): Promise<Uint8Array | Error> {
    const [{ redis }, { crashes }] = [this.connection, keysOf(this.kind, id)];
    return this.#lock.exclusive(async () => {
      repliesOf(await redis.multi().incr(crashes).expire(crashes, CRASHES_SECONDS).exec());
      const outcome = await this.#encode(pixels);
      await redis.del(crashes);
      return outcome;
    });
  }

  async #encode(pixels: Pixels): Promise<Uint8Array | Error> {
    const timeout = new AbortController();
    const giveUp = () => timeout.abort(new Error(`the encoder gave no answer in ${this.timeoutMs / 1000} s`));
    const timer = setTimeout(giveUp, this.timeoutMs);
    try {
      const bag = await abortable(this.encoder.encode(pixels, timeout.signal), timeout.signal);
      this.#consecutiveErrors = 0;
      this.encoded++;
      return bag;
    } catch (cause) {
      if (++this.#consecutiveErrors === MAX_CONSECUTIVE_ERRORS) {
        const message = `the worker stopped, since ${MAX_CONSECUTIVE_ERRORS} jobs in a row failed: ${messageOf(cause)}`;
        this.onFatal(new FewtagsError("WORKER_FAILED", message, { cause }));
      }
      return new Error(messageOf(cause), { cause });
    } finally {
      clearTimeout(timer);
    }
  }

  async #finish(id: string, result: Buffer): Promise<void> {
    const keys = keysOf(this.kind, id);
    // A script that begins by deleting also runs on a full server, and this one frees memory.
    const script = "redis.call('DEL', KEYS[1]) redis.call('SET', KEYS[2], ARGV[1], 'EX', ARGV[2])";
    await this.connection.redis.eval(script, 2, keys.pixels, keys.result, result, RESULT_SECONDS);
  }
}
