const MOST_RUNS = 5;
const ENOUGH_MS = 1000;

/** The quickest of a few runs, since whatever else the machine does can only add time. */
export async function leastMs(work: () => Promise<unknown>): Promise<number> {
  const times: number[] = [];
  const firstMs = performance.now();
  do {
    const startMs = performance.now();
    await work();
    times.push(performance.now() - startMs);
  } while (times.length < MOST_RUNS && performance.now() - firstMs < ENOUGH_MS);
  return Math.min(...times);
}
