import { useMemo, useState } from "preact/hooks";
import type { TagNode } from "../../server/schemas/index.js";
import { counted } from "../ui/format.js";
import { fits, TreeFilter, TreeList, type TreeRow } from "../ui/tree-list.js";
import { queriesFor } from "./tag-query.js";

interface Props {
  tags: readonly TagNode[];
  photos: number;
  /** The present search by tags. */
  query?: string;
  onQuery: (query?: string) => void;
}

const keyOf = (path: readonly string[]) => JSON.stringify(path);

export function TagTree({ tags, photos, query, onQuery }: Props) {
  const [filter, setFilter] = useState("");
  const [toggled, setToggled] = useState<ReadonlyMap<string, boolean>>(new Map());
  const queryOf = useMemo(() => queriesFor(tags), [tags]);
  const rows = useMemo(() => {
    const chosen = tags.find((node) => queryOf(node) === query)?.path ?? [];
    const above = new Set(chosen.map((_, depth) => keyOf(chosen.slice(0, depth))));
    const all = { key: "", name: "All photos", count: photos, level: 1, isChosen: !query, choose: () => onQuery() };
    const found: TreeRow[] = filter ? [] : [all];
    let deepest = 1;
    tags.forEach((node, at) => {
      const { path } = node;
      const name = path[path.length - 1];
      if (filter ? !fits(name, filter) : path.length > deepest) return;
      const key = keyOf(path);
      const hasKinds = !filter && tags[at + 1]?.path.length > path.length;
      const isOpen = hasKinds ? (toggled.get(key) ?? above.has(key)) : undefined;
      deepest = path.length + (isOpen ? 1 : 0);
      found.push({
        ...{ key, name, isOpen, count: node.photos, level: filter ? 1 : path.length },
        ...{ isChosen: queryOf(node) === query, choose: () => onQuery(queryOf(node)) },
      });
    });
    return found;
  }, [tags, photos, query, filter, toggled, onQuery]);
  const onToggle = (key: string) => setToggled(new Map(toggled).set(key, !rows.find((row) => row.key === key)?.isOpen));
  return (
    <>
      <TreeFilter text={filter} onText={setFilter} />
      <TreeList label="Tags" unit={(count) => counted(count, "photo")} rows={rows} onToggle={onToggle} />
    </>
  );
}
