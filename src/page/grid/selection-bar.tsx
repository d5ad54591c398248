import type { ComponentChildren } from "preact";
import { history, undo } from "../state/edits.js";
import { useStore } from "../state/store.js";
import { Button } from "../ui/button.js";
import { number } from "../ui/format.js";
import type { Selection } from "./selection.js";

/** Under a grid: how many are selected, what can be done with them, and undo. */
export function SelectionBar({ selection, children }: { selection: Selection; children: ComponentChildren }) {
  const { ids, isGathering, all, clear } = selection;
  const canUndo = useStore(history).length > 0;
  return (
    <div class="actions">
      <div class="joined">
        <Button kind="quiet" onClick={ids.size > 0 ? clear : all}>
          {ids.size > 0 ? "Select none" : "Select all"}
        </Button>
        <span class="figure" role="status">
          {isGathering ? "Selecting…" : ids.size > 0 && `${number(ids.size)} selected`}
        </span>
      </div>
      <Button kind="quiet" icon="undo" label="Undo the last correction" disabled={!canUndo} onClick={undo} />
      <div class="joined verdicts">{children}</div>
    </div>
  );
}
