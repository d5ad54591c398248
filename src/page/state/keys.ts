import { useLayoutEffect } from "preact/hooks";
import { remembered } from "./store.js";

/** Speech input types letters by accident, so shortcuts of one character can be switched off (WCAG 2.1.4). */
export const letterKeys = remembered("letter-keys", "on");

const TYPED_IN = "input:not([type=checkbox]), textarea, select";

/** Shortcuts by lower-case key, with `mod+` for Control or Command. They rest while the user types or a dialog is open. */
export function useKeys(handlers: Record<string, (() => unknown) | undefined>): void {
  useLayoutEffect(() => {
    const onKeyDown = (event: KeyboardEvent) => {
      if (event.defaultPrevented || event.altKey || document.querySelector("dialog[open]")) return;
      if (event.target instanceof Element && event.target.matches(TYPED_IN)) return;
      const name = `${event.ctrlKey || event.metaKey ? "mod+" : ""}${event.key.toLowerCase()}`;
      const handler = handlers[name];
      if (!handler || (name.length === 1 && letterKeys.value === "off")) return;
      event.preventDefault();
      handler();
    };
    addEventListener("keydown", onKeyDown);
    return () => removeEventListener("keydown", onKeyDown);
  });
}
