import { mapAhead, Pending } from "../core/concurrency.js";
import { FewtagsError } from "../core/errors.js";
import { type Api, type ListedAsset, VISIBLE } from "./api.js";

export interface Filter {
  albumIds?: string[];
  /** An asset has a tag if it has any kind of it. */
  tagIds?: string[];
  updatedAfter?: string;
  /** By default, the timeline and the archive. */
  visibilities?: readonly string[];
  pageSize?: number;
}

const PAGE_SIZE = 1000;
const REQUESTS_AT_ONCE = 8;
const MAX_IDLE_PAGES = 5;

/**
 * Every image that fits, trashed ones too, each once. Numbered pages would pass over an asset whenever an earlier one
 * is deleted, so each page starts at the time where the last one ended. Numbers are used only among assets of one time.
 */
export async function* listAssets(api: Pick<Api, "search">, filter: Filter): AsyncGenerator<ListedAsset> {
  const { visibilities = VISIBLE, pageSize: size = PAGE_SIZE, ...rest } = filter;
  const seen = new Set<string>();
  // Without a visibility, some releases list the timeline alone.
  for (const visibility of visibilities) {
    const fixed = { ...rest, type: "IMAGE", visibility, withDeleted: true, order: "asc", size };
    let from: { page: number; takenAfter?: string } = { page: 1 };
    const here = new Set<string>();
    for (let idle = 0; ; ) {
      const { items, nextPage } = await api.search({ ...fixed, ...from });
      const before = here.size;
      for (const asset of items) {
        here.add(asset.id);
        if (!seen.has(asset.id)) yield asset;
        seen.add(asset.id);
      }
      if (nextPage === null) break;
      idle = here.size > before ? 0 : idle + 1;
      if (idle > MAX_IDLE_PAGES) throw new FewtagsError("IMMICH_REFUSED", "the server's list of assets does not end");
      const last = items.at(-1)?.fileCreatedAt ?? "";
      // A camera's wild date might be refused as a bound.
      const isOnward = /^[12]\d{3}-/.test(last) && last !== from.takenAfter;
      from = isOnward ? { page: 1, takenAfter: last } : { ...from, page: from.page + 1 };
    }
  }
}

/** Makes a few requests at a time. None is still under way when it returns or throws. */
export async function forEach<T>(items: Iterable<T>, work: (item: T) => Promise<unknown>): Promise<void> {
  const pending = new Pending();
  try {
    for await (const _ of mapAhead(items, REQUESTS_AT_ONCE, (item) => pending.add(work(item))));
  } finally {
    await pending.settled();
  }
}
