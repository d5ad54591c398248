import { z } from "zod";
import { CHOICE_OPTIONS, MACHINE_OPTIONS } from "../base/options/options.js";
import type { Listener } from "../base/records.js";
import type { MachineOptions } from "../tagger/types.js";

export interface QueueOptions {
  /** The most photos in the queue at once. By default, twice what the workers present can take. */
  depth?: number;
  /** Told when no worker is there, when one is refused, and when Redis goes and comes back. */
  onEvent?: Listener;
  /** Aborts only the opening. */
  signal?: AbortSignal;
}

export interface WorkerOptions extends MachineOptions {
  /** Seconds of silence after which this worker counts as dead, and its jobs go to others. Default 15. */
  lease?: number;
}

export const DEFAULT_LEASE_SECONDS = 15;

const seconds = "a number of seconds from 0.1 to 3600";
const listening = {
  onEvent: z.instanceof(Function, { error: "a function" }),
  signal: z.instanceof(AbortSignal, { error: "an AbortSignal" }),
};

export const LEASE_OPTION = { lease: z.number(seconds).min(0.1, seconds).max(3600, seconds) };
export const QUEUE_OPTIONS = { depth: CHOICE_OPTIONS.limit, ...listening };
export const WORKER_OPTIONS = { ...MACHINE_OPTIONS, ...LEASE_OPTION, ...listening };
