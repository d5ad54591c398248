import { Pending } from "../base/concurrency.js";

/** A readers-writer lock: shared jobs overlap, and an exclusive one overlaps none. All start in the order they came. */
export class SharedLock {
  #shared = new Pending();
  #lastExclusive: Promise<unknown> = Promise.resolve();

  shared<T>(job: () => Promise<T>): Promise<T> {
    return this.#shared.add(this.#lastExclusive.then(job));
  }

  exclusive<T>(job: () => Promise<T>): Promise<T> {
    const result = Promise.all([this.#lastExclusive, this.#shared.settled()]).then(job);
    this.#shared = new Pending();
    this.#lastExclusive = result.catch(() => {});
    return result;
  }
}
