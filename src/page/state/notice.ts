import { ApiError } from "../api/request.js";
import { sentence } from "../ui/format.js";
import { Store } from "./store.js";

export interface Notice {
  text: string;
  kind?: "bad" | "undoable";
}

/** The one passing message, which screen readers also speak. */
export const notice = new Store<Notice | undefined>(undefined);

export function adviceFor(error: unknown): string {
  if (!(error instanceof ApiError)) return sentence(error instanceof Error ? error.message : String(error));
  if (error.status === 0) return "The server does not answer. Is fewtags serve still running?";
  if (error.status === 429) return "The server is too busy. Try again in a moment.";
  if (error.status === 413) return `The photo is too large. ${sentence(error.message)} Try a smaller copy.`;
  return sentence(error.message);
}

export function complain(error: unknown): void {
  notice.set({ text: adviceFor(error), kind: "bad" });
}
