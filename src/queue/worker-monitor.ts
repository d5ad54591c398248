import { type Kind, mismatch } from "./format.js";
import type { Member } from "./heartbeat.js";

/** An indexer's view of the workers. It tells of each change that the user should know of, once. */
export class WorkerMonitor {
  /** How many jobs the fitting workers take at once. */
  slots = 0;
  #refusals = new Set<string>();
  #isDeserted = false;

  constructor(
    private readonly kind: Kind,
    private readonly url: string,
    private readonly notice: (message: string) => void,
  ) {}

  update(workers: readonly Member[], isWaiting: boolean): void {
    const fitting = workers.filter(({ kind }) => !mismatch(kind, this.kind));
    this.slots = fitting.reduce((sum, { slots }) => sum + slots, 0);
    const refusals = workers.flatMap(({ host, kind }) => {
      const reason = mismatch(kind, this.kind);
      return reason ? [`A worker on ${host} is refused, and gets no jobs: ${reason}.`] : [];
    });
    for (const refusal of new Set(refusals)) if (!this.#refusals.has(refusal)) this.notice(refusal);
    this.#refusals = new Set(refusals);

    if (fitting.length > 0 && this.#isDeserted) this.notice("A worker has joined.");
    const isDeserted = fitting.length === 0 && (isWaiting || this.#isDeserted);
    if (isDeserted && !this.#isDeserted)
      this.notice(`Waiting for a worker, since none is at ${this.url}. Start one with: fewtags worker --queue URL`);
    this.#isDeserted = isDeserted;
  }
}
