import { Pending } from "../base/concurrency.js";

/** Lets jobs run together, except those that must run alone. They start in the order they came. */
export class Turns {
  #together = new Pending();
  #lastAlone: Promise<unknown> = Promise.resolve();

  together<T>(job: () => Promise<T>): Promise<T> {
    return this.#together.add(this.#lastAlone.then(job));
  }

  alone<T>(job: () => Promise<T>): Promise<T> {
    const result = Promise.all([this.#lastAlone, this.#together.settled()]).then(job);
    this.#together = new Pending();
    this.#lastAlone = result.catch(() => {});
    return result;
  }
}
