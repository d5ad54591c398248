import type { ReviewRequest } from "../../server/schemas/index.js";
import { api } from "../api/calls.js";
import { ApiError } from "../api/request.js";
import { counted } from "../ui/format.js";
import { adviceFor, notice } from "./notice.js";
import { Store } from "./store.js";

const PHOTOS_A_REQUEST = 500;
const MAX_UNDOS = 100;

export type Verdicts = Omit<ReviewRequest, "photos">;

interface Edit {
  /** Such as "Rejected “dog”". */
  label: string;
  /** The server's id for each request. */
  ids: string[];
  onUndo?: () => void;
}

export const history = new Store<readonly Edit[]>([]);
/** Counts the edits and undos that have ended, well or not. */
export const edited = new Store(0);

let last: Promise<unknown> = Promise.resolve();
let pending = 0;
addEventListener("beforeunload", (event) => pending > 0 && event.preventDefault());

/** Resolves when the server has had every edit made so far. */
export const editsSent = () => last;

/** Edits reach the server in the order of their keys, however fast those come. */
function inTurn(work: () => Promise<void>, failing: () => string): Promise<void> {
  pending++;
  const done = last
    .then(work)
    .catch((error) => notice.set({ text: `${failing()} ${adviceFor(error)}`, kind: "bad" }))
    .finally(() => {
      pending--;
      edited.set(edited.value + 1);
    });
  last = done;
  return done;
}

/** Saves verdicts on any number of photos, as one step for `undo`. It never rejects: a failure becomes a notice. */
export function edit(photos: readonly number[], verdicts: Verdicts, what: string, onUndo?: () => void): Promise<void> {
  const ids: string[] = [];
  const labelFor = (count: number) => (photos.length === 1 ? what : `${what} on ${counted(count, "photo")}`);
  const saved = () => Math.min(photos.length, ids.length * PHOTOS_A_REQUEST);
  const work = async () => {
    try {
      while (saved() < photos.length) {
        ids.push((await api.review({ ...verdicts, photos: photos.slice(saved(), saved() + PHOTOS_A_REQUEST) })).id);
      }
    } finally {
      if (ids.length > 0) history.set([...history.value, { label: labelFor(saved()), ids, onUndo }].slice(-MAX_UNDOS));
    }
    notice.set({ text: labelFor(photos.length), kind: "undoable" });
  };
  return inTurn(work, () => (ids.length > 0 ? `Saved for only ${counted(saved(), "photo")}.` : "Not saved."));
}

export function undo(): Promise<void> {
  const work = async () => {
    const step = history.value.at(-1);
    if (!step) return notice.set({ text: "Nothing to undo" });
    try {
      for (; step.ids.length > 0; step.ids.pop()) await api.undoReview(step.ids[step.ids.length - 1]);
    } catch (error) {
      // A server that has forgotten this step has forgotten the earlier ones too.
      if (error instanceof ApiError && error.status === 404) history.set([]);
      throw error;
    }
    history.set(history.value.slice(0, -1));
    step.onUndo?.();
    notice.set({ text: `Undone: ${step.label}` });
  };
  return inTurn(work, () => "Not undone.");
}
