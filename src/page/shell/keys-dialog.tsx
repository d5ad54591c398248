import { letterKeys } from "../state/keys.js";
import { useStore } from "../state/store.js";
import { Check } from "../ui/check.js";
import { Dialog } from "../ui/dialog.js";

const KEYS = {
  Correcting: {
    Accept: "A",
    "Accept all of a photo's tags": "Shift+A",
    Reject: "R",
    Rename: "E",
    "Add a tag": "N",
    "Take a verdict back": "C",
    Undo: "Z",
  },
  "In a grid": {
    Move: "← → ↑ ↓",
    Select: "Space",
    "Select a range": "Shift+→",
    "Select all": "Ctrl+A",
    "Select none": "Esc",
    "Open a photo": "Enter",
    "Search the library": "/",
  },
  "On one photo": { "Choose a tag": "↑ ↓", "Previous or next photo": "← →", "Similar photos": "S", Close: "Esc" },
  Comparing: { "The first list": "1", "The second list": "2", "Neither is better": "0" },
};

export function KeysDialog({ onClose }: { onClose: () => void }) {
  const isOn = useStore(letterKeys) === "on";
  return (
    <Dialog title="Keyboard shortcuts" kind="wide" onClose={onClose}>
      <div class="shortcuts">
        {Object.entries(KEYS).map(([title, keys]) => (
          <div key={title}>
            <h3>{title}</h3>
            <dl>
              {Object.entries(keys).map(([action, key]) => (
                <div key={action}>
                  <dt>{action}</dt>
                  <dd>
                    <kbd>{key}</kbd>
                  </dd>
                </div>
              ))}
            </dl>
          </div>
        ))}
      </div>
      <Check checked={isOn} onChange={(checked) => letterKeys.set(checked ? "on" : "off")}>
        Use the shortcuts that are a single letter, digit or sign
      </Check>
    </Dialog>
  );
}
