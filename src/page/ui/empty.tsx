import type { ComponentChildren } from "preact";
import { Icon, type IconName } from "./icon.js";

/** Fills a view that has nothing to show, and says what to do about it. */
export function Empty({ icon, title, children }: { icon: IconName; title: string; children?: ComponentChildren }) {
  return (
    <div class="empty">
      <span class="empty-icon">
        <Icon name={icon} />
      </span>
      <h2>{title}</h2>
      {children}
    </div>
  );
}

export function Waiting({ children = "Loading…" }: { children?: ComponentChildren }) {
  return (
    <p class="waiting" role="status">
      <span class="spinner" />
      {children}
    </p>
  );
}
