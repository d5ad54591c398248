import { percent } from "./format.js";

/** A share, as a bar and a figure. */
export function Meter({ share }: { share: number }) {
  return (
    <>
      <span class="meter">
        <span style={{ width: percent(share) }} />
      </span>
      <span class="figure">{percent(share)}</span>
    </>
  );
}
