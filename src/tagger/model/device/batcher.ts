interface Waiting<In, Out> {
  item: In;
  signal?: AbortSignal;
  resolve(result: Out): void;
  reject(reason: unknown): void;
}

/** Gathers single calls into batches, one batch at a time. It never waits to fill one: what came meanwhile goes next. */
export class Batcher<In, Out> {
  readonly #waiting: Waiting<In, Out>[] = [];
  #isBusy = false;

  constructor(
    readonly size: number,
    private readonly runBatch: (items: In[]) => Promise<Out[]>,
  ) {}

  /** An item whose signal was aborted while it waited is not run. */
  run(item: In, signal?: AbortSignal): Promise<Out> {
    return new Promise((resolve, reject) => {
      this.#waiting.push({ item, signal, resolve, reject });
      if (this.#isBusy) return;
      this.#isBusy = true;
      // Calls that are made together share the first batch.
      setImmediate(() => this.#drain());
    });
  }

  async #drain(): Promise<void> {
    for (let batch = this.#take(); batch.length > 0; batch = this.#take()) {
      try {
        const results = await this.runBatch(batch.map(({ item }) => item));
        for (const [index, { resolve }] of batch.entries()) resolve(results[index]);
      } catch (error) {
        for (const { reject } of batch) reject(error);
      }
    }
    this.#isBusy = false;
  }

  #take(): Waiting<In, Out>[] {
    const batch: Waiting<In, Out>[] = [];
    while (batch.length < this.size) {
      const next = this.#waiting.shift();
      if (!next) break;
      if (next.signal?.aborted) next.reject(next.signal.reason);
      else batch.push(next);
    }
    return batch;
  }
}
