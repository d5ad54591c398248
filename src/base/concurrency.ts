import { setMaxListeners } from "node:events";

/** Runs at most `size` jobs at once, in the order they came. */
export class Gate {
  readonly #waiting = new Set<() => void>();
  #busy = 0;

  constructor(readonly size: number) {}

  /** A job whose signal was aborted while it waited is not started. */
  async run<T>(job: () => Promise<T>, signal?: AbortSignal): Promise<T> {
    if (this.#busy < this.size) this.#busy++;
    else await new Promise<void>((resolve) => this.#waiting.add(resolve));
    try {
      signal?.throwIfAborted();
      return await job();
    } finally {
      const [next] = this.#waiting;
      if (this.#waiting.delete(next)) next();
      else this.#busy--;
    }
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
export async function* mapAhead<In, Out>(
  source: Iterable<In> | AsyncIterable<In>,
  ahead: number,
  map: (item: In) => Promise<Out>,
): AsyncGenerator<Out, void, undefined> {
  const items = (async function* () {
    yield* source;
  })();
  const results: Promise<IteratorResult<Out, void>>[] = [];
  let stopped = false;
  try {
    for (;;) {
      // A generator queues calls of next, and answers them in order.
      while (results.length < ahead) {
        const result = items.next().then(async (item): Promise<IteratorResult<Out, void>> => {
          return item.done || stopped
            ? { done: true, value: undefined }
            : { done: false, value: await map(item.value) };
        });
        result.catch(() => {});
        results.push(result);
      }
      const result = await results.shift();
      if (!result || result.done) return;
      yield result.value;
    }
  } finally {
    stopped = true;
    items.return().catch(() => {});
  }
}
