import { Store } from "./store.js";

export const VIEWS = ["try", "library", "review", "compare"] as const;
export type View = (typeof VIEWS)[number];
export type Params = Record<string, string | undefined>;

export interface Route {
  /** Undefined when the address names none. */
  view?: View;
  params: Params;
}

function read(): Route {
  const [, name, query] = /^#?\/?([^?]*)\??(.*)$/s.exec(location.hash) ?? [];
  return { view: VIEWS.find((view) => view === name), params: Object.fromEntries(new URLSearchParams(query)) };
}

export const route = new Store(read());
addEventListener("hashchange", () => route.set(read()));

export function linkTo(view: View, params: Params = {}): string {
  const query = new URLSearchParams(Object.entries(params).filter((entry): entry is [string, string] => !!entry[1]));
  return `#/${view}${query.size > 0 ? `?${query}` : ""}`;
}

/** With `replace`, Back skips the address that is left. */
export function go(view: View, params: Params = {}, { replace = false } = {}): void {
  history[replace ? "replaceState" : "pushState"](null, "", linkTo(view, params));
  route.set(read());
}
