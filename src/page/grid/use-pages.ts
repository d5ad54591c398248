import { useEffect, useMemo } from "preact/hooks";
import { revision } from "../state/activity.js";
import { editsSent } from "../state/edits.js";
import { useStore } from "../state/store.js";
import { type Fetcher, Pages } from "./pages.js";

/** A list that follows the catalogue, and that is asked for only once the page's own edits are in it. */
export function usePages<T>(fetchPage: Fetcher<T>, inputs: unknown[]): Pages<T> {
  const afterEdits: Fetcher<T> = (offset, limit) => editsSent().then(() => fetchPage(offset, limit));
  const pages = useMemo(() => new Pages(afterEdits), inputs);
  useStore(pages.changes);
  useEffect(() => pages.refresh(), [pages, useStore(revision)]);
  return pages;
}
