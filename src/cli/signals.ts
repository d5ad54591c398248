export const STOP_SIGNALS = ["SIGINT", "SIGTERM"];

/** Aborts at the first of them. The same signal again ends the process at once. */
export function stopSignal(): AbortSignal {
  const stop = new AbortController();
  for (const name of STOP_SIGNALS) process.once(name, () => stop.abort());
  return stop.signal;
}
