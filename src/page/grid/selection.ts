import { useRef, useState } from "preact/hooks";
import { complain, notice } from "../state/notice.js";
import { number } from "../ui/format.js";
import type { Pages } from "./pages.js";
import type { Reach } from "./virtual-grid.js";

const MAX_SELECTED = 10_000;

/** A cursor and a selection in a list. Photos are selected by id, so they stay selected when the list shifts. */
export function useSelection<T>(pages: Pages<T>, idOf: (item: T) => number) {
  const [place, setCursor] = useState(0);
  const [ids, setIds] = useState<ReadonlySet<number>>(new Set());
  const [isGathering, setGathering] = useState(false);
  /** Where a range starts, and what was selected besides. */
  const anchor = useRef({ index: 0, ids });
  const latest = useRef(0);
  const total = pages.total ?? 0;
  const cursor = Math.max(0, Math.min(place, total - 1));
  const idAt = (index: number) => {
    const item = pages.at(index);
    return item === undefined ? undefined : idOf(item);
  };

  const settle = (index: number, next: ReadonlySet<number>) => {
    latest.current++;
    anchor.current = { index, ids: next };
    setGathering(false);
    setIds(next);
  };
  const gather = async (start: number, end: number, besides: ReadonlySet<number>) => {
    const turn = ++latest.current;
    if (end - start > MAX_SELECTED) notice.set({ text: `Only the first ${number(MAX_SELECTED)} are selected` });
    setGathering(true);
    const items = await pages.slice(start, Math.min(end, start + MAX_SELECTED)).catch(complain);
    if (turn !== latest.current) return;
    if (items) setIds(new Set([...besides, ...items.map(idOf)]));
    setGathering(false);
  };
  const underCursor = idAt(cursor);

  return {
    cursor,
    ids,
    isGathering,
    /** What an action applies to: the selection, or else the photo under the cursor. */
    targets: isGathering ? [] : ids.size > 0 ? [...ids] : underCursor === undefined ? [] : [underCursor],
    has: (index: number) => ids.has(idAt(index) ?? -1),
    moveTo: setCursor,
    all: () => gather(0, total, new Set()),
    clear(index = cursor) {
      setCursor(index);
      settle(index, new Set());
    },
    reach(index: number, { extend, toggle }: Omit<Reach, "by">) {
      setCursor(index);
      const from = anchor.current.index;
      if (extend) return void gather(Math.min(from, index), Math.max(from, index) + 1, anchor.current.ids);
      const [next, id] = [new Set(ids), idAt(index)];
      if (toggle && id !== undefined && !next.delete(id)) next.add(id);
      settle(index, next);
    },
  };
}

export type Selection = ReturnType<typeof useSelection>;
