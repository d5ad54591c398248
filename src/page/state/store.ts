import { useLayoutEffect, useReducer } from "preact/hooks";

/** A value that components follow with `useStore`. */
export class Store<T> {
  readonly #listeners = new Set<() => void>();
  #value: T;

  constructor(value: T) {
    this.#value = value;
  }

  get value(): T {
    return this.#value;
  }

  set(value: T): void {
    if (Object.is(value, this.#value)) return;
    this.#value = value;
    for (const listener of [...this.#listeners]) listener();
  }

  subscribe(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }
}

export function useStore<T>(store: Store<T>): T {
  const [, redraw] = useReducer<number, void>((count) => count + 1, 0);
  useLayoutEffect(() => store.subscribe(redraw), [store]);
  return store.value;
}

/** A text that the browser remembers, unless its owner forbids sites to store anything. */
export function remembered(name: string, initial: string): Store<string> {
  const store = new Store(initial);
  try {
    store.set(localStorage.getItem(`fewtags.1.${name}`) ?? initial);
    store.subscribe(() => localStorage.setItem(`fewtags.1.${name}`, store.value));
  } catch {}
  return store;
}
