/**
 * Maps items, with at most `width()` under way or waiting for the consumer, and gives each result as soon as it is
 * ready. Unlike `mapAhead`, it lets no slow item hold up those behind it.
 */
export async function* mapAsReady<In, Out>(
  items: readonly In[],
  width: () => number,
  map: (item: In) => Promise<Out>,
): AsyncGenerator<Out, void, undefined> {
  const ready: Promise<Out>[] = [];
  let wake = () => {};
  for (let started = 0, given = 0; given < items.length; given++) {
    while (started < items.length && started - given < width()) {
      const result = map(items[started++]);
      const arrive = () => {
        ready.push(result);
        wake();
      };
      result.then(arrive, arrive);
    }
    if (ready.length === 0)
      await new Promise<void>((resolve) => {
        wake = resolve;
      });
    yield await (ready.shift() as Promise<Out>);
  }
}
