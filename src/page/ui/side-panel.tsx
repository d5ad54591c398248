import type { ComponentChildren } from "preact";
import { Dialog } from "./dialog.js";

interface Props {
  title: string;
  /** On a narrow screen the panel is hidden, and opens as a drawer. */
  isOpen: boolean;
  onClose: () => void;
  children: ComponentChildren;
}

export function SidePanel({ title, isOpen, onClose, children }: Props) {
  return isOpen ? (
    <Dialog title={title} kind="drawer" onClose={onClose}>
      {children}
    </Dialog>
  ) : (
    <section class="side" aria-label={title}>
      {children}
    </section>
  );
}
