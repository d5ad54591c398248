import { setTimeout } from "node:timers/promises";
import { getEnvironmentData, setEnvironmentData } from "node:worker_threads";
import { FewtagsError } from "../../base/errors.js";

/** What one file may take in a process of its own. A server with its model takes about 840 MB besides. */
export const MAX_DECODE_MB = 640;
/** What the decodes in this process may take together. It is less, since memory that they free is often kept. */
const SHARED_MB = 300;
/** A decode that takes less than this never waits. */
const NEGLIGIBLE_MB = 24;
const POLL_MS = 5;

/**
 * The megabytes asked for so far, and those given back. Threads that are started later inherit them, so the server's
 * indexer and its uploads have one budget. Only their difference is used, so they may overflow.
 */
const KEY = "fewtags.decodeBudget";
const counts = (getEnvironmentData(KEY) as Int32Array | undefined) ?? new Int32Array(new SharedArrayBuffer(8));
const [REQUESTED, RELEASED] = [0, 1];
setEnvironmentData(KEY, counts);

let heldByThread = 0;
// A thread that dies of an error must not leave the others waiting.
process.once("exit", () => Atomics.add(counts, RELEASED, heldByThread));

/** Runs decodes in the order they came, as many at once as fit the budget. One that is over it runs alone. */
export async function withinBudget<T>(megabytes: number, work: () => Promise<T>): Promise<T> {
  if (megabytes < NEGLIGIBLE_MB) return work();
  const share = Math.min(SHARED_MB, Math.ceil(megabytes));
  const ticket = Atomics.add(counts, REQUESTED, share) + share;
  heldByThread += share;
  try {
    while (((ticket - Atomics.load(counts, RELEASED)) | 0) > SHARED_MB) await setTimeout(POLL_MS);
    return await work();
  } finally {
    heldByThread -= share;
    Atomics.add(counts, RELEASED, share);
  }
}

/** For the work of another process. */
export const alone = <T>(work: () => Promise<T>) => withinBudget(MAX_DECODE_MB, work);

export function overBudget(what: string): FewtagsError {
  return new FewtagsError(
    "IMAGE_TOO_LARGE",
    `${what} would take over the limit of ${MAX_DECODE_MB} MB of memory to read`,
  );
}
