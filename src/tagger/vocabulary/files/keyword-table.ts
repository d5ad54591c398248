import { parseTable, type Table, type TableRow } from "../../../base/table.js";
import { type Keyword, keywordAt, MAX_DEPTH, pathOf, vocabularyError } from "../keyword.js";
import { cleanName, keyOf, splitList } from "../words.js";

const COLUMNS = {
  name: /^(tag|keyword|name|label|word|term|concept)s?$|^(tag|keyword) name$|^(path|hierarchy)$/,
  parent: /^(parent|broader)( (tag|keyword|term|name))?$|^(category|group)$/,
  level: /^level ?\d+$|^sub-?category$/,
  aliases: /^(synonyms?|alias(es)?)( ?\d+)?$/,
  prompts: /^prompts?$/,
};

type Role = keyof typeof COLUMNS;
const ROLES = Object.keys(COLUMNS) as Role[];

function rolesOf(header: string[]): (Role | undefined)[] {
  return header.map((title) => (title ? ROLES.find((role) => COLUMNS[role].test(title)) : undefined));
}

/** The table in a text, if it has a header that names the keywords' column and at least `minColumns` that we know. */
export function findKeywordTable(text: string, minColumns: number): Table | undefined {
  return parseTable(text, (header) => {
    const known = rolesOf(header).filter(Boolean);
    const named = known.includes("name") || known.includes("level");
    // Of two rows that name as many columns, the wider is the header and the narrower a title.
    return named && known.length >= minColumns ? known.length + Math.min(header.filter(Boolean).length, 99) / 100 : 0;
  });
}

/** `path` and `label` are also things in photos, so one such word below rows like its own may be no header. */
function checkHeader({ header, top }: Table, file: string): void {
  const [title, ...others] = header.filter((cell) => rolesOf([cell])[0]);
  if (others.length > 0 || /^(tag|keyword)/.test(title)) return;
  const widths = top.map(({ cells }) => cells.filter(Boolean).length);
  if (widths.slice(0, -1).includes(widths[widths.length - 1])) {
    const problem = `"${title}" may be a header or a keyword; start the file with a header row that has a "tag" column`;
    throw vocabularyError(`${file}, line ${top[top.length - 1].line}`, problem);
  }
}

export function keywordsOfTable(table: Table, file: string): Keyword[] {
  checkHeader(table, file);
  const { header, rows } = table;
  const roles = rolesOf(header);
  const cellsOf = ({ cells }: TableRow, role: Role) => cells.filter((_, column) => roles[column] === role);
  const isHeader = ({ cells }: TableRow) =>
    cells.filter(Boolean).length > 1 && cells.every((cell, i) => keyOf(cell) === keyOf(header[i] ?? ""));
  let previousLevels: string[] = [];
  const entries = rows
    .filter((row) => !isHeader(row) && !/^(#(\s|$)|```)/.test(row.cells[0]))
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
      const aliases = cellsOf(row, "aliases").flatMap((cell) =>
        splitList(cell, cell.includes("|") ? /[|\n]/ : /[,;\n]/),
      );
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
      const namesakes = named.get(keyOf(path[0]));
      const [parent, rival] = namesakes?.values() ?? [];
      // A root's name is its whole path.
      if (!parent || namesakes?.has(keyOf(path[0]))) break;
      if (rival)
        throw vocabularyError(top.place, `more than one row is named "${path[0]}"; give the parent as a path, a|b`);
      if (parent === entry) throw vocabularyError(entry.place, `"${path[0]}" is its own ancestor`);
      path = [...parent.keyword.path, ...path.slice(1)];
      top = parent;
    }
    return keywordAt(entry.place, path, entry.keyword);
  });
}
