import { useLayoutEffect } from "preact/hooks";
import type { Photo } from "../../server/schemas/index.js";
import type { Pages } from "../grid/pages.js";
import { number } from "../ui/format.js";

export interface Neighbours {
  previous?: Photo;
  next?: Photo;
  /** The open photo as the list has it, and its place, such as "3 of 60". Both are absent if it has left the list. */
  listed?: Photo;
  place?: string;
}

/** The photos on either side of an open one. The list's cursor follows it, and stands in for it if it leaves. */
export function useNeighbours<T>(
  pages: Pages<T>,
  photoOf: (item: T) => Photo,
  id: number | undefined,
  cursor: number,
  setCursor: (index: number) => void,
): Neighbours {
  const index = id === undefined ? undefined : pages.indexOf((item) => photoOf(item).id === id);
  useLayoutEffect(() => {
    if (index !== undefined && index !== cursor) setCursor(index);
  }, [index]);
  const at = (place: number) => {
    const item = pages.at(place);
    return item && photoOf(item);
  };
  if (index === undefined) return { previous: at(cursor - 1), next: at(cursor) };
  const place = `${number(index + 1)} of ${number(pages.total ?? 0)}`;
  return { previous: at(index - 1), next: at(index + 1), listed: at(index), place };
}
