import { useEffect, useState } from "preact/hooks";
import { undo } from "../state/edits.js";
import { notice } from "../state/notice.js";
import { useStore } from "../state/store.js";
import { Button } from "../ui/button.js";

const SHOWN_MS = 5000;

/** Good news fades, and bad news stays until it is dismissed or replaced. */
export function Toast() {
  const shown = useStore(notice);
  const [count, setCount] = useState(0);
  useEffect(() => {
    setCount(count + 1);
    if (!shown || shown.kind === "bad") return;
    const timer = setTimeout(() => notice.set(undefined), SHOWN_MS);
    return () => clearTimeout(timer);
  }, [shown]);
  return (
    <div class={shown ? `toast ${shown.kind ?? ""}` : "unseen"}>
      <p role="status" aria-label="Notice">
        {/* A new element, so that the same words twice are spoken twice. */}
        <span key={count}>{shown?.text}</span>
      </p>
      {shown?.kind === "undoable" && (
        <Button kind="quiet" onClick={undo}>
          Undo
        </Button>
      )}
      {shown && <Button kind="quiet" icon="close" label="Dismiss" onClick={() => notice.set(undefined)} />}
    </div>
  );
}
