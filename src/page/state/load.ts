import { useEffect, useMemo } from "preact/hooks";
import { Store, useStore } from "./store.js";

export interface Loaded<T> {
  /** The last that arrived. It stays while a refresh is under way, and if that fails. */
  value?: T;
  error?: unknown;
  retry: () => void;
}

/**
 * Loads afresh when `inputs` change, and again behind the present value when `refresh` does. Refreshes take turns, so
 * a slow load still arrives however often they come.
 */
export function useLoad<T>(load: (signal: AbortSignal) => Promise<T>, inputs: unknown[], refresh?: unknown): Loaded<T> {
  const loader = useMemo(() => new Loader(load), inputs);
  useEffect(() => () => loader.stop(), [loader]);
  useEffect(() => void loader.run(), [loader, refresh]);
  return { ...useStore(loader.state), retry: () => loader.retry() };
}

class Loader<T> {
  readonly state = new Store<{ value?: T; error?: unknown }>({});
  readonly #stopping = new AbortController();
  #isRunning = false;
  #isDue = false;

  constructor(private readonly load: (signal: AbortSignal) => Promise<T>) {}

  async run(): Promise<void> {
    this.#isDue = true;
    if (this.#isRunning) return;
    this.#isRunning = true;
    const { signal } = this.#stopping;
    while (this.#isDue && !signal.aborted) {
      this.#isDue = false;
      const failed = (error: unknown) => ({ value: this.state.value.value, error });
      this.state.set(await this.load(signal).then((value) => ({ value }), failed));
    }
    this.#isRunning = false;
  }

  retry(): void {
    this.state.set({ value: this.state.value.value });
    this.run();
  }

  stop(): void {
    this.#stopping.abort();
  }
}
