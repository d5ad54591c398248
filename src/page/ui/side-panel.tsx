import type { ComponentChildren } from "preact";
import { Dialog } from "./dialog.js";

interface Props {
  title: string;
  /** On a narrow screen the panel is hidden, and opens as a drawer. */
  isOpen: boolean;
  /** While something covers it. */
  inert: boolean;
  onClose: () => void;
  children: ComponentChildren;
}

export function SidePanel({ title, isOpen, inert, onClose, children }: Props) {
  return isOpen ? (
    <Dialog title={title} kind="drawer" onClose={onClose}>
      {children}
    </Dialog>
  ) : (
    <section class="side" aria-label={title} inert={inert}>
      {children}
    </section>
  );
}
