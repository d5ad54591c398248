import type { Tag } from "../../server/schemas/index.js";
import type { Verdicts } from "../state/edits.js";
import type { WordQuestion } from "../ui/word-dialog.js";

export type Verdict = "accepted" | "rejected" | null;
/** Applies verdicts to the photos at hand. `what` names the step, such as "Rejected “dog”". */
export type Save = (verdicts: Verdicts, what: string) => unknown;
type Named = Pick<Tag, "id" | "name">;

export function judge({ id, name }: Named, verdict: Verdict, save: Save): void {
  if (verdict === "accepted") save({ accept: [id] }, `Accepted “${name}”`);
  else if (verdict === "rejected") save({ reject: [id] }, `Rejected “${name}”`);
  else save({ reset: [id] }, `Took back the verdict on “${name}”`);
}

export const renaming = ({ id, name }: Named, save: Save): WordQuestion => ({
  title: `Rename “${name}”`,
  action: "Rename",
  onWord: (to) => save({ rename: { from: id, to } }, `Renamed “${name}” to “${to}”`),
});

export const adding = (save: Save): WordQuestion => ({
  title: "Add a tag",
  action: "Add",
  onWord: (word) => save({ accept: [word] }, `Added “${word}”`),
});

export const rejecting = (save: Save): WordQuestion => ({
  title: "Reject a tag",
  action: "Reject",
  onWord: (word) => save({ reject: [word] }, `Rejected “${word}”`),
});
