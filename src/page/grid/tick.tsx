import { Icon } from "../ui/icon.js";

/** The corner of a tile that selects it. */
export function Tick() {
  return (
    <span class="tick">
      <Icon name="accept" />
    </span>
  );
}
