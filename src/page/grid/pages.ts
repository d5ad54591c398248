import { Store } from "../state/store.js";

const PAGE = 100;
const BULK_PAGE = 500;
/** Items further than this from the screen are dropped. */
const KEPT = 1500;

export type Fetcher<T> = (offset: number, limit: number) => Promise<{ total: number; items: T[] }>;

/** A long list on the server, of which only the part near the screen is held. One request is under way at a time. */
export class Pages<T> {
  readonly changes = new Store(0);
  total?: number;
  error?: unknown;
  #items = new Map<number, T>();
  /** The places that have been loaded since the list last changed. The rest are shown until they are replaced. */
  #fresh = new Set<number>();
  #range = { start: 0, end: 1 };
  #isLoading = false;
  #isStale = false;
  #removals = 0;

  constructor(private readonly fetchPage: Fetcher<T>) {}

  at(index: number): T | undefined {
    return index < (this.total ?? 0) ? this.#items.get(index) : undefined;
  }

  indexOf(isIt: (item: T) => boolean): number | undefined {
    const found = [...this.#items].filter(([, item]) => isIt(item)).map(([index]) => index);
    return found.find((index) => this.#fresh.has(index)) ?? found[0];
  }

  readonly show = (start: number, end: number): void => {
    this.#range = { start, end: Math.max(end, start + 1) };
    this.#load();
  };

  refresh(): void {
    this.#isStale = true;
    this.#load();
  }

  /** Closes the list up at once, ahead of the server. `count` are going, some of which may not be held. */
  remove(isGone: (item: T) => boolean, count: number): void {
    const kept = new Map<number, T>();
    let gone = 0;
    for (const [index, item] of [...this.#items].sort(([a], [b]) => a - b)) {
      if (isGone(item)) gone++;
      else kept.set(index - gone, item);
    }
    this.#items = kept;
    this.total = Math.max(0, (this.total ?? 0) - count);
    this.#removals++;
    this.#changed();
    this.refresh();
  }

  /** The items from `start` up to but not including `end`, held or not. */
  async slice(start: number, end: number): Promise<T[]> {
    const held = Array.from({ length: end - start }, (_, at) => this.at(start + at));
    if (held.every((item) => item !== undefined)) return held;
    const items: T[] = [];
    for (let offset = start; offset < end; offset += BULK_PAGE) {
      items.push(...(await this.fetchPage(offset, Math.min(BULK_PAGE, end - offset))).items);
    }
    return items;
  }

  async #load(): Promise<void> {
    if (this.#isLoading) return;
    this.#isLoading = true;
    try {
      for (let offset = this.#next(); offset !== undefined; offset = this.#next()) {
        const removals = this.#removals;
        const page = await this.fetchPage(offset, PAGE);
        // A page that was asked for before a removal would bring the removed back.
        if (removals === this.#removals) this.#keep(offset, page.total, page.items);
      }
    } catch (error) {
      this.error = error;
      this.#changed();
    }
    this.#isLoading = false;
  }

  /** Where the next page should start: at the first place on the screen that needs loading. */
  #next(): number | undefined {
    if (this.#isStale) this.#fresh.clear();
    this.#isStale = false;
    const { start, end } = this.#range;
    for (let index = start; index < end; index++) if (!this.#fresh.has(index)) return index - (index % PAGE);
    return undefined;
  }

  #keep(offset: number, total: number, items: T[]): void {
    for (let at = 0; at < PAGE; at++) {
      this.#fresh.add(offset + at);
      if (at < items.length) this.#items.set(offset + at, items[at]);
      else this.#items.delete(offset + at);
    }
    const { start, end } = this.#range;
    for (const index of [...this.#items.keys()].filter((index) => index < start - KEPT || index > end + KEPT)) {
      this.#items.delete(index);
      this.#fresh.delete(index);
    }
    this.total = total;
    this.error = undefined;
    this.#changed();
  }

  #changed(): void {
    this.changes.set(this.changes.value + 1);
  }
}
