import type { ComponentChildren } from "preact";
import { useRef, useState } from "preact/hooks";
import type { Box } from "../../server/schemas/index.js";
import { usePictureSource } from "../api/pictures.js";
import { revision } from "../state/activity.js";
import { useStore } from "../state/store.js";
import { Icon } from "./icon.js";

const HUES = ["#ffd23f", "#4cd6ff", "#ff8fb8", "#7be495", "#c4a5ff", "#ffa24c", "#5eead4", "#e3f06b"];
export const hueAt = (index: number) => HUES[index % HUES.length];

export interface Mark {
  id: string;
  name?: string;
  box: Box | null;
  hue: string;
}

/** An image, or an icon if the photo cannot be read. It is asked for again when the catalogue changes. */
export function Picture({ src, alt }: { src: string; alt: string }) {
  const attempt = `${useStore(revision)} ${src}`;
  const [failed, setFailed] = useState<string>();
  const latest = useRef(attempt);
  latest.current = attempt;
  const fail = () => setFailed(latest.current);
  const source = usePictureSource(src, failed !== attempt, fail);
  if (failed !== attempt) {
    return source ? <img key={source} src={source} alt={alt} draggable={false} onError={fail} /> : null;
  }
  return (
    <span class="missing">
      <Icon name="photo" />
      Not available
    </span>
  );
}

interface Props {
  src: string;
  alt: string;
  size: { width: number; height: number };
  marks?: readonly Mark[];
  /** The id of the mark that stands out. */
  active?: string;
  children?: ComponentChildren;
}

/** A whole photo with boxes on it, as large as the nearest size container allows. */
export function PhotoFrame({ src, alt, size, marks = [], active, children }: Props) {
  const share = (value: number) => `${100 * value}%`;
  const shown = marks.filter(({ id, box }) => box || id === active);
  const boxes = shown.map(({ box }): Box => box ?? [0, 0, 1, 1]);
  const drops = labelDrops(boxes);
  return (
    <div class="frame" style={{ "--ratio": size.width / size.height }}>
      <Picture src={src} alt={alt} />
      {children}
      {shown.map(({ id, name, hue }, at) => {
        const [left, top, width, height] = boxes[at].map(share);
        return (
          <div
            key={id}
            class={`box ${id === active ? "active" : active === undefined ? "" : "faint"}`}
            style={{ left, top, width, height, "--hue": hue, "--drop": drops[at] }}
            aria-hidden="true"
          >
            {name && <span class={boxes[at][0] > 0.75 ? "leftward" : undefined}>{name}</span>}
          </div>
        );
      })}
    </div>
  );
}

/** How many lines each label moves down, to clear the earlier ones near its corner. */
function labelDrops(boxes: readonly Box[]): number[] {
  const [WIDTH, LINE] = [0.14, 0.045];
  const placed: [number, number][] = [];
  return boxes.map(([x, y]) => {
    let drop = 0;
    const collides = ([left, top]: number[]) =>
      Math.abs(left - x) < WIDTH && Math.abs(top - y - drop * LINE) < 0.9 * LINE;
    while (placed.some(collides)) drop++;
    placed.push([x, y + drop * LINE]);
    return drop;
  });
}
