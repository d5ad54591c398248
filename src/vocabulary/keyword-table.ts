import { parseRows, parseTable, type Table, type TableRow } from "../core/table.js";
import { type Keyword, keywordAt, MAX_DEPTH, pathOf, vocabularyError } from "./keyword.js";
import { cleanName, keyOf, splitList } from "./words.js";

const COLUMNS = {
  name: /^(tag|keyword|name|label|word|term|concept)s?$|^(tag|keyword) name$|^(path|hierarchy)$/,
  parent: /^(parent|broader)( (tag|keyword|term|name))?$|^(category|group)$/,
  level: /^level ?\d+$|^sub-?category$/,
  aliases: /^(synonyms?|alias(es)?)( ?\d+)?$/,
  prompts: /^prompts?$/,
};

function columnsOf(header: string[], role: keyof typeof COLUMNS): number[] {
  return [...header.keys()].filter((column) => COLUMNS[role].test(header[column]));
}

/** The table in a text, if it has a header that names the keywords' column and at least `leastColumns` that we know. */
export function findKeywordTable(text: string, leastColumns: number): Table | undefined {
  return parseTable(text, (header) => {
    const known = header.filter((cell) => Object.values(COLUMNS).some((pattern) => pattern.test(cell))).length;
    const named = columnsOf(header, "name").length + columnsOf(header, "level").length > 0;
    // Of two rows that name as many columns, the wider is the header and the narrower a title.
    return named && known >= leastColumns ? known + Math.min(header.filter(Boolean).length, 99) / 100 : 0;
  });
}

/** A table with no header must have one column, since nothing says what a second would mean. */
export function bareColumn(text: string, file: string): Table {
  const rows = parseRows(text, [",", ";", "\t"]).map(({ cells, line }) => ({ cells: cells.filter(Boolean), line }));
  const wide = rows.find(({ cells }) => cells.length > 1);
  if (!wide) return { header: ["tag"], rows };
  const problem = 'there are several columns but no header; add a row such as "tag,parent,synonyms"';
  throw vocabularyError(`${file}, line ${wide.line}`, problem);
}

export function keywordsOfTable({ header, rows }: Table, file: string): Keyword[] {
  const cellsOf = ({ cells }: TableRow, role: keyof typeof COLUMNS) =>
    columnsOf(header, role).map((column) => cells[column] ?? "");
  const isHeader = ({ cells }: TableRow) =>
    header.length > 1 && header.every((title, i) => keyOf(title) === keyOf(cells[i] ?? ""));
  let previousLevels: string[] = [];
  const entries = rows
    .filter((row) => !isHeader(row) && !/^#(\s|$)/.test(row.cells[0]))
    .map((row) => {
      const place = `${file}, line ${row.line}`;
      if (row.cells.slice(header.length).some(Boolean)) {
        throw vocabularyError(
          place,
          "there are more cells than the header has; put quotes around a cell that holds the separator",
        );
      }
      // In an outline, empty cells at the left repeat the row above.
      const own = cellsOf(row, "level").map(cleanName);
      const first = own.findIndex(Boolean);
      previousLevels = own.map((level, i) => (i < first ? (previousLevels[i] ?? "") : level));
      const parent = pathOf(cellsOf(row, "parent")[0] ?? "");
      const path = [...parent, ...previousLevels.filter(Boolean), ...pathOf(cellsOf(row, "name")[0] ?? "")];
      const aliases = cellsOf(row, "aliases").flatMap((cell) => splitList(cell, /[,;|\n]/));
      const prompts = cellsOf(row, "prompts").flatMap((cell) => splitList(cell, ";"));
      return { place, keyword: keywordAt(place, path, { aliases, prompts }), byName: parent.length === 1 };
    });
  return withFullPaths(entries);
}

/** A parent given by its name alone may have a row of its own, which says where it belongs. */
function withFullPaths(entries: { place: string; keyword: Keyword; byName: boolean }[]): Keyword[] {
  type Entry = (typeof entries)[number];
  const named = new Map<string, Map<string, Entry>>();
  for (const entry of entries) {
    const key = keyOf(entry.keyword.path[entry.keyword.path.length - 1]);
    named.set(key, (named.get(key) ?? new Map()).set(keyOf(entry.keyword.path.join("|")), entry));
  }
  return entries.map((entry) => {
    let path = entry.keyword.path;
    for (let top = entry; top.byName && path.length <= MAX_DEPTH; ) {
      const [parent, rival] = named.get(keyOf(path[0]))?.values() ?? [];
      if (!parent) break;
      if (rival)
        throw vocabularyError(top.place, `more than one row is named "${path[0]}"; give the parent as a path, a|b`);
      if (parent === entry) throw vocabularyError(entry.place, `"${path[0]}" is its own ancestor`);
      path = [...parent.keyword.path, ...path.slice(1)];
      top = parent;
    }
    return keywordAt(entry.place, path, entry.keyword);
  });
}
