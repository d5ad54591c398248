import type { ComponentChildren, RefObject } from "preact";
import { useEffect, useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { Layout } from "./layout.js";

/** Below this width, in pixels, tiles are smaller and closer. */
const NARROW = 560;

/** How a tile was reached: `extend` with Shift, and `toggle` with Control, Command, the space bar or its tick. */
export interface Reach {
  by: "pointer" | "key";
  extend: boolean;
  toggle: boolean;
}

interface Props {
  label: string;
  count: number;
  /** The least width of a tile, in a wide grid and in a narrow one, and the height of its caption. */
  size: { wide: number; narrow: number; caption: number };
  cursor: number;
  element: RefObject<HTMLDivElement | null>;
  tile: (index: number) => { name: string; content: ComponentChildren };
  /** Makes it a grid in which many can be selected. */
  isSelected?: (index: number) => boolean;
  onRange: (start: number, end: number) => void;
  onReach: (index: number, reach: Reach) => void;
  onOpen: (index: number) => void;
}

/** Draws only the tiles near the screen. The focus stays on the grid itself, so it outlives any tile. */
export function VirtualGrid({
  label,
  count,
  size,
  cursor,
  element,
  tile,
  isSelected,
  onRange,
  onReach,
  onOpen,
}: Props) {
  const id = useId();
  const [{ width, height }, setWindow] = useState({ width: 0, height: 0 });
  const [scrollTop, setScrollTop] = useState(0);
  const isNarrow = width < NARROW;
  const least = isNarrow ? size.narrow : size.wide;
  const layout = new Layout({ count, width, height, least, caption: size.caption, gap: isNarrow ? 6 : 14 });
  const { start, end } = width > 0 ? layout.rangeAt(scrollTop) : { start: 0, end: 0 };

  const scrollTo = (top: number) => {
    element.current?.scrollTo({ top });
    setScrollTop(element.current?.scrollTop ?? 0);
  };
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([{ contentRect }]) => setWindow(contentRect));
    if (element.current) observer.observe(element.current);
    return () => observer.disconnect();
  }, []);
  const before = useRef({ layout, scrollTop });
  useLayoutEffect(() => {
    const was = before.current;
    const top =
      was.layout.frame.width > 0
        ? layout.scrollTopAt(layout.placeOf(was.layout.firstAt(was.scrollTop)).top - layout.frame.gap)
        : layout.reveal(cursor, 0);
    if (width > 0) scrollTo(top);
  }, [width]);
  useLayoutEffect(() => {
    before.current = { layout, scrollTop };
  });
  useLayoutEffect(() => {
    if (width > 0) scrollTo(layout.reveal(cursor, scrollTop));
  }, [cursor]);
  useEffect(() => onRange(start, end), [start, end, onRange]);

  const onKeyDown = (event: KeyboardEvent) => {
    if (event.altKey) return;
    const next = layout.move(cursor, event.key);
    if (next !== undefined) {
      scrollTo(layout.reveal(next, scrollTop));
      onReach(next, { by: "key", extend: event.shiftKey, toggle: false });
    } else if (event.key === " ") onReach(cursor, { by: "key", extend: false, toggle: true });
    else if (event.key === "Enter") onOpen(cursor);
    else return;
    event.preventDefault();
  };
  const indexOf = ({ target }: Event) => (target as Element).closest<HTMLElement>("[data-index]")?.dataset.index;
  const onClick = (event: MouseEvent) => {
    const index = indexOf(event);
    const toggle = event.ctrlKey || event.metaKey || !!(event.target as Element).closest(".tick");
    if (index) onReach(Number(index), { by: "pointer", extend: event.shiftKey, toggle });
  };

  const shift = layout.shiftAt(scrollTop);
  const tiles = Array.from({ length: Math.max(0, end - start) }, (_, at) => {
    const index = start + at;
    const { left, top } = layout.placeOf(index);
    const { name, content } = tile(index);
    return (
      // biome-ignore lint/a11y/useFocusableInteractive: the grid holds the focus, and names its active tile
      <div
        key={index}
        id={`${id}-${index}`}
        role="option"
        class={index === cursor ? "tile cursor" : "tile"}
        style={{ left: `${left}px`, top: `${top - shift}px`, width: `${layout.side}px` }}
        data-index={index}
        aria-label={name}
        aria-posinset={index + 1}
        aria-setsize={count}
        aria-selected={isSelected ? isSelected(index) : index === cursor}
      >
        {content}
      </div>
    );
  });
  return (
    <div
      ref={element}
      class={isSelected ? "grid selecting" : "grid"}
      role="listbox"
      tabIndex={0}
      aria-label={label}
      aria-multiselectable={!!isSelected}
      aria-activedescendant={start <= cursor && cursor < end ? `${id}-${cursor}` : undefined}
      onScroll={({ currentTarget }) => setScrollTop(currentTarget.scrollTop)}
      onKeyDown={onKeyDown}
      onClick={onClick}
      onDblClick={(event) => isSelected && indexOf(event) && onOpen(Number(indexOf(event)))}
    >
      <div class="grid-sheet" style={{ height: `${layout.scrollHeight}px` }}>
        {tiles}
      </div>
    </div>
  );
}
