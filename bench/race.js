export function median(values) {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}

/** Runs two contestants on each item in turn, after a warm-up, and prints their times and the ratio pair by pair. */
export async function race(items, contestants) {
  const names = Object.keys(contestants);
  const times = names.map(() => []);
  for (const item of [items[0], ...items]) {
    for (const [index, name] of names.entries()) {
      const startMs = performance.now();
      await contestants[name](item);
      times[index].push(performance.now() - startMs);
    }
  }
  for (const [index, name] of names.entries())
    console.log(`${name}: median ${median(times[index].slice(1)).toFixed(1)} ms`);
  const ratios = times[0]
    .map((ms, at) => ms / times[1][at])
    .slice(1)
    .sort((a, b) => a - b);
  const [low, middle, high] = [1, 2, 3].map((quarter) => ratios[(quarter * ratios.length) >> 2].toFixed(2));
  console.log(`${names.join(" / ")}: median ${middle}, quartiles ${low} to ${high}`);
}

export const showPeak = (when) =>
  console.log(`peak ${when}: ${((process.resourceUsage().maxRSS * 1024) / 1e6).toFixed(0)} MB`);
