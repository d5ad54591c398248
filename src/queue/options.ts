import * as kind from "../base/options/kinds.js";
import type { OptionsOf } from "../base/options/option.js";
import { MACHINE_OPTIONS } from "../base/options/options.js";
import type { Listener } from "../base/records.js";

export const QUEUE_OPTIONS = {
  /** The most photos in the queue at once. By default, twice what the workers present can take. */
  depth: kind.count,
  /** Told when no worker is there, when one is refused, and when Redis goes and comes back. */
  onEvent: kind.callback<Listener>(),
  /** Aborts only the opening. */
  signal: kind.signal,
};
export interface QueueOptions extends OptionsOf<typeof QUEUE_OPTIONS> {}

export const DEFAULT_LEASE_SECONDS = 15;

export const WORKER_OPTIONS = {
  /** Seconds of silence after which this worker counts as dead, and its jobs go to others. Default 15. */
  lease: kind
    .duration("seconds", 0.1, 3600)
    .flag(
      "<seconds>",
      `seconds of silence after which its jobs go to other workers (default: ${DEFAULT_LEASE_SECONDS})`,
    ),
  ...MACHINE_OPTIONS,
  /** Told of downloads, new words and fallbacks. The library itself never prints. */
  onEvent: kind.callback<Listener>(),
  /** Aborts the opening, and nothing after it. */
  signal: kind.signal,
};
export interface WorkerOptions extends OptionsOf<typeof WORKER_OPTIONS & typeof MACHINE_OPTIONS> {}
