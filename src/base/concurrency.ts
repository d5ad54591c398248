import { setMaxListeners } from "node:events";
import pLimit, { type LimitFunction } from "p-limit";
import { pMapIterable } from "p-map";

/** Runs at most `size` jobs at once, in the order they came. */
export class Limiter {
  readonly #limit: LimitFunction;

  constructor(readonly size: number) {
    this.#limit = pLimit(size);
  }

  /** A job whose signal was aborted while it waited is not started. */
  run<T>(job: () => Promise<T>, signal?: AbortSignal): Promise<T> {
    return this.#limit(() => {
      signal?.throwIfAborted();
      return job();
    });
  }
}

/** Keeps track of unfinished work, so that it can be waited for. */
export class Pending {
  readonly #promises = new Set<Promise<unknown>>();

  add<T>(promise: Promise<T>): Promise<T> {
    const forget = () => this.#promises.delete(promise);
    this.#promises.add(promise);
    promise.then(forget, forget);
    return promise;
  }

  async settled(): Promise<void> {
    while (this.#promises.size > 0) await Promise.allSettled(this.#promises);
  }
}

/** Rejects with the signal's reason as soon as it is aborted, without waiting for the work. */
export function abortable<T>(work: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  if (!signal) return work;
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal.reason);
    // Many calls may share one signal.
    setMaxListeners(0, signal);
    signal.addEventListener("abort", abort, { once: true });
    work.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
    if (signal.aborted) abort();
  });
}

/**
 * Maps items in order, taking no more than `ahead` beyond what the consumer has taken.
 * A result is given as soon as it is ready, even while the source is waiting for its next item.
 */
export function mapAhead<In, Out>(
  source: Iterable<In> | AsyncIterable<In>,
  ahead: number,
  map: (item: In) => Promise<Out>,
): AsyncGenerator<Out, void, undefined> {
  // p-map may call `next` before the last call has ended. A generator allows that, and a user's iterator may not.
  const items = (async function* () {
    yield* source;
  })();
  const results = pMapIterable(items, (item) => map(item as In), { concurrency: ahead });
  return results[Symbol.asyncIterator]() as AsyncGenerator<Out, void, undefined>;
}
