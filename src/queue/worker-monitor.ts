import { type Kind, mismatch } from "./format.js";
import type { Member } from "./heartbeat.js";

/** An indexer's view of the workers. It reports each change that matters to the user, once. */
export class WorkerMonitor {
  /** How many jobs the compatible workers take at once. */
  slots = 0;
  #refusals = new Set<string>();
  #lacksWorkers = false;

  constructor(
    private readonly kind: Kind,
    private readonly url: string,
    private readonly notice: (message: string) => void,
  ) {}

  update(workers: readonly Member[], isWaiting: boolean): void {
    const compatible = workers.filter(({ kind }) => !mismatch(kind, this.kind));
    this.slots = compatible.reduce((sum, { slots }) => sum + slots, 0);
    const refusals = workers.flatMap(({ host, kind }) => {
      const reason = mismatch(kind, this.kind);
      return reason ? [`A worker on ${host} is refused, and gets no jobs: ${reason}.`] : [];
    });
    for (const refusal of new Set(refusals)) if (!this.#refusals.has(refusal)) this.notice(refusal);
    this.#refusals = new Set(refusals);

    if (compatible.length > 0 && this.#lacksWorkers) this.notice("A worker has joined.");
    const lacksWorkers = compatible.length === 0 && (isWaiting || this.#lacksWorkers);
    if (lacksWorkers && !this.#lacksWorkers)
      this.notice(`Waiting for a worker, since none is at ${this.url}. Start one with: fewtags worker --queue URL`);
    this.#lacksWorkers = lacksWorkers;
  }
}
