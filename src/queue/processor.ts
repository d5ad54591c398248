import type { Job } from "bullmq";
import { abortable } from "../base/concurrency.js";
import { FewtagsError, messageOf } from "../base/errors.js";
import type { BagEncoder, Pixels } from "../base/records.js";
import { bagResult, failureResult, isJobId, type Kind, keysOf, pixelBytes, readJob } from "./format.js";
import { type Link, repliesOf } from "./link.js";
import { Turns } from "./turns.js";

/** A photo is given up after this many workers have died with nothing else in hand. */
const MAX_STRIKES = 2;
/** Long enough that a nightly run does not kill workers anew each night. */
const STRIKES_SECONDS = 7 * 86_400;
/** A restarted indexer finds the results that came while it was away. */
const RESULT_SECONDS = 3600;
/** So many errors in a row are the worker's fault, and it would otherwise fail the whole library. */
const MAX_ERRORS_IN_A_ROW = 12;

/** Turns a worker's jobs into results. Doing a job twice does no harm. */
export class Processor {
  encoded = 0;
  readonly #turns = new Turns();
  #errorsInARow = 0;

  constructor(
    private readonly link: Link,
    private readonly kind: Kind,
    private readonly encoder: Pick<BagEncoder, "encode">,
    /** A worker whose encoder hangs still renews its locks, so nothing else would take the job from it. */
    private readonly timeoutMs: number,
    private readonly onBroken: (error: FewtagsError) => void,
  ) {}

  /** When it throws, BullMQ tries the job again. A job that ends with no result is sent again by its indexer. */
  async process(job: Job): Promise<void> {
    const { id } = job;
    if (!isJobId(id)) return this.link.notice("A job was refused, since its id is no checksum.");
    const [{ redis }, keys] = [this.link, keysOf(this.kind, id)];
    // One byte too many is enough to refuse pixels that are too long, without fetching them.
    const reading = redis.getrangeBuffer(keys.pixels, 0, pixelBytes(this.kind));
    const [bytes, strikes] = await Promise.all([reading, redis.get(keys.strikes)]);
    // It has been done already, or its indexer is long gone.
    if (bytes.length === 0) return;
    const fail = async (reason: string) => {
      this.link.notice(`Job ${id.slice(0, 12)} failed: ${reason}`);
      await this.#finish(id, failureResult(reason));
    };
    if (Number(strikes) >= MAX_STRIKES)
      return fail(`${MAX_STRIKES} workers died while encoding it alone; index it without the queue`);
    let pixels: Pixels;
    try {
      pixels = readJob(this.kind, id, job.data, bytes);
    } catch (error) {
      return fail(messageOf(error));
    }
    // BullMQ counts a stall against every job that a dead worker held, so its count tells only whom to suspect.
    const isSuspect = job.stalledCounter > 0 || strikes !== null;
    const outcome = await (isSuspect ? this.#alone(id, pixels) : this.#turns.together(() => this.#encode(pixels)));
    if (outcome instanceof Uint8Array) return this.#finish(id, bagResult(outcome));
    if (job.attemptsMade + 1 < (job.opts.attempts ?? 1)) throw outcome;
    await fail(outcome.message);
  }

  /** The strike is recorded first and taken back afterwards, so it stays only if the worker dies. */
  #alone(id: string, pixels: Pixels): Promise<Uint8Array | Error> {
    const [{ redis }, { strikes }] = [this.link, keysOf(this.kind, id)];
    return this.#turns.alone(async () => {
      repliesOf(await redis.multi().incr(strikes).expire(strikes, STRIKES_SECONDS).exec());
      const outcome = await this.#encode(pixels);
      await redis.del(strikes);
      return outcome;
    });
  }

  async #encode(pixels: Pixels): Promise<Uint8Array | Error> {
    const late = new AbortController();
    const giveUp = () => late.abort(new Error(`the encoder gave no answer in ${this.timeoutMs / 1000} s`));
    const timer = setTimeout(giveUp, this.timeoutMs);
    try {
      const bag = await abortable(this.encoder.encode(pixels, late.signal), late.signal);
      this.#errorsInARow = 0;
      this.encoded++;
      return bag;
    } catch (cause) {
      if (++this.#errorsInARow === MAX_ERRORS_IN_A_ROW) {
        const message = `the worker stopped, since ${MAX_ERRORS_IN_A_ROW} jobs in a row failed: ${messageOf(cause)}`;
        this.onBroken(new FewtagsError("WORKER_FAILED", message, { cause }));
      }
      return new Error(messageOf(cause), { cause });
    } finally {
      clearTimeout(timer);
    }
  }

  async #finish(id: string, result: Buffer): Promise<void> {
    const keys = keysOf(this.kind, id);
    // A script that begins by deleting also runs on a full server, which this gives room.
    const swap = "redis.call('DEL', KEYS[1]) redis.call('SET', KEYS[2], ARGV[1], 'EX', ARGV[2])";
    await this.link.redis.eval(swap, 2, keys.pixels, keys.result, result, RESULT_SECONDS);
  }
}
