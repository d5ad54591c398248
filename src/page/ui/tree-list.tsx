import { useId, useLayoutEffect, useState } from "preact/hooks";
import { number } from "./format.js";
import { Icon } from "./icon.js";

/** A vocabulary may have tens of thousands of words. The filter finds the rest. */
const MAX_ROWS = 500;

export interface TreeRow {
  key: string;
  name: string;
  count: number;
  /** From 1. */
  level: number;
  /** Undefined for a row with nothing under it. */
  isOpen?: boolean;
  isChosen: boolean;
  choose: () => void;
}

interface Props {
  label: string;
  /** What the counts count, for screen readers. */
  unit: (count: number) => string;
  rows: readonly TreeRow[];
  onToggle?: (key: string) => void;
}

/** A tree that takes one stop of the Tab key, and is walked with the arrows. */
export function TreeList({ label, unit, rows: all, onToggle }: Props) {
  const id = useId();
  const rows = all.slice(0, MAX_ROWS);
  const [activeKey, setActiveKey] = useState<string>();
  const found = rows.findIndex(({ key, isChosen }) => (activeKey === undefined ? isChosen : key === activeKey));
  const at = Math.max(0, found);
  useLayoutEffect(() => document.getElementById(`${id}-${at}`)?.scrollIntoView({ block: "nearest" }), [activeKey]);
  if (rows.length === 0) return <p class="muted tree">No tags.</p>;

  const onKeyDown = (event: KeyboardEvent) => {
    const row = rows[at];
    const moveTo = (index: number) => setActiveKey((rows[index] ?? row).key);
    const parent = rows.findLastIndex(({ level }, index) => index < at && level < row.level);
    const actions: Record<string, (() => void) | undefined> = {
      ArrowDown: () => moveTo(at + 1),
      ArrowUp: () => moveTo(at - 1),
      ArrowRight: () => (row.isOpen === false ? onToggle?.(row.key) : row.isOpen && moveTo(at + 1)),
      ArrowLeft: () => (row.isOpen ? onToggle?.(row.key) : moveTo(parent)),
      Home: () => moveTo(0),
      End: () => moveTo(rows.length - 1),
      Enter: row.choose,
      " ": row.choose,
    };
    if (event.altKey || !actions[event.key]) return;
    event.preventDefault();
    actions[event.key]?.();
  };
  const onClick = ({ target }: MouseEvent) => {
    const row = rows[Number((target as Element).closest<HTMLElement>("[data-index]")?.dataset.index)];
    if (!row) return;
    setActiveKey(row.key);
    if (row.isOpen !== undefined && (target as Element).closest(".twisty")) onToggle?.(row.key);
    else row.choose();
  };
  return (
    <>
      <div
        class="tree"
        role="tree"
        tabIndex={0}
        aria-label={label}
        aria-activedescendant={`${id}-${at}`}
        onKeyDown={onKeyDown}
        onClick={onClick}
      >
        {rows.map(({ key, name, count, level, isOpen, isChosen }, index) => (
          // biome-ignore lint/a11y/useFocusableInteractive: the tree holds the focus, and names its active row
          <div
            key={key}
            id={`${id}-${index}`}
            role="treeitem"
            class={index === at ? "branch cursor" : "branch"}
            style={{ "--level": level }}
            data-index={index}
            aria-label={`${name}, ${unit(count)}`}
            aria-level={level}
            aria-expanded={isOpen}
            aria-selected={isChosen}
          >
            {onToggle && <span class="twisty">{isOpen !== undefined && <Icon name="right" />}</span>}
            <span class="clipped grow">{name}</span> <span class="figure">{number(count)}</span>
          </div>
        ))}
      </div>
      {all.length > rows.length && <p class="figure">Filter to see {number(all.length - rows.length)} more.</p>}
    </>
  );
}

export function TreeFilter({ text, onText }: { text: string; onText: (text: string) => void }) {
  return (
    <input
      class="input"
      type="search"
      aria-label="Filter tags"
      placeholder="Filter tags"
      value={text}
      onInput={({ currentTarget }) => onText(currentTarget.value)}
    />
  );
}

const plain = (text: string) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase().trim();
export const fits = (name: string, filter: string) => plain(name).includes(plain(filter));
