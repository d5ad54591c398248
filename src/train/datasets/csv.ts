import { findHeader, parseTable, type TableRow } from "../../base/table.js";
import type { LabelRow, Labels } from "./collect.js";
import { cleanPath, cleanTag, datasetError, numberOf, parseAt, quoted } from "./rows.js";

/** Each role's titles, the surest first. */
const TITLES = {
  image: [
    /^((image|img|photo|picture|source) ?(file ?)?(name|path|file)|file ?(name|path))$/,
    /^(image|img)s?$/,
    /^(path|file|photo|picture)s?$/,
    /^(image|photo) ?id$/,
  ],
  tags: [/^(tag|keyword)s?( ?\d+| ?names?)?$/, /^labels?( ?\d+| ?names?)?$/, /^(class(es)?|categor(y|ies))( ?name)?$/],
  split: [/^(split|subset|partition)$/, /^set$/],
  score: [/^(score|confidence|probability)s?$/],
};
const ROW_NUMBER = /^(id|index|row|no\.?|#|unnamed: \d+|)$/;

interface CsvLabels extends Labels {
  /** `score` is the score column's cell, unread. */
  rows: (LabelRow & { score?: string })[];
}

const isYes = (cell: string) => numberOf(cell) === 1 || /^(true|yes|y|x)$/i.test(cell);
const isNo = (cell: string) => numberOf(cell) === 0 || /^(false|no|n|)$/i.test(cell);
const titleOf = (cell: string) => cell.toLowerCase().replace(/[\s_-]+/g, " ");

function columnsOf(titles: string[], role: keyof typeof TITLES, isFree = (_column: number) => true): number[] {
  const matches = TITLES[role].map((pattern) =>
    titles.flatMap((title, column) => (pattern.test(title) && isFree(column) ? [column] : [])),
  );
  return matches.find((columns) => columns.length > 0) ?? [];
}

function headerScore(header: string[]): number {
  const titles = header.map(titleOf);
  const width = titles.filter(Boolean).length;
  if (width < 2 || columnsOf(titles, "image").length === 0) return 0;
  // Of two rows that name as many columns, the wider is the header and the narrower a title.
  return 1 + Math.sign(columnsOf(titles, "tags").length) + Math.min(width, 99) / 100;
}

export function looksLikeCsv(text: string): boolean {
  return findHeader(text, headerScore) !== undefined;
}

/** `dog, cat`, or `['dog', 'cat']` as pandas writes a list. */
function itemsOf(cell: string, separator = /[,;|\n]/): string[] {
  const isList = /^\[.*\]$/s.test(cell);
  const items = (isList ? cell.slice(1, -1) : cell).split(separator).map((item) => item.trim());
  return items.map((item) => (isList ? item.replace(/^(['"])(.*)\1$/s, "$2") : item)).filter(Boolean);
}

/** A score for each of `count` tags, from a cell that holds one for all or one for each. */
export function scoresOf(cell: string, count: number): number[] {
  const read = (text: string) => (text.endsWith("%") ? numberOf(text.slice(0, -1).trim()) / 100 : numberOf(text));
  if (!Number.isNaN(read(cell))) return Array(count).fill(read(cell));
  const scores = itemsOf(cell, /[;|]/.test(cell) ? /[;|]/ : /,/).map(read);
  if (scores.length === count && !scores.some(Number.isNaN)) return scores;
  throw new Error(`expected a score, or one for each tag, but found ${quoted(cell)}`);
}

/** The columns that hold a 0 or 1 anywhere, and those that hold anything else. */
function classifyColumns(rows: TableRow[]): { marked: Set<number>; other: Set<number> } {
  const [marked, other] = [new Set<number>(), new Set<number>()];
  for (const { cells } of rows) {
    for (const [column, cell] of cells.entries()) {
      if (cell) (isYes(cell) || isNo(cell) ? marked : other).add(column);
      // A column of probabilities or of -1 is to be refused, not passed over as notes.
      if (Math.abs(numberOf(cell)) <= 1) marked.add(column);
    }
  }
  return { marked, other };
}

export function parseCsv(text: string, file: string): CsvLabels {
  const table = parseAt(file, () => parseTable(text, headerScore));
  const head = table?.top.at(-1);
  if (!table || !head) {
    throw datasetError(
      file,
      'expected a header such as "image,tags" within the first 20 lines, in UTF-8, with commas, semicolons or tabs',
    );
  }
  const headPlace = `${file}, line ${head.line}`;
  const titles = head.cells.slice(0, head.cells.findLastIndex(Boolean) + 1).map(titleOf);
  const isHeader = (cells: string[]) => titles.every((title, column) => title === titleOf(cells[column] ?? ""));
  const body = table.rows.filter(({ cells }) => !/^#(\s|$)/.test(cells[0]) && !isHeader(cells));
  if (body.length === 0) throw datasetError(headPlace, "there are no rows under the header");

  // A tag may itself be called "photo", "label" or "set": beside other 0/1 columns, its cells tell.
  const { marked, other } = classifyColumns(body);
  const hasFlags = titles.filter((_, column) => marked.has(column) && !other.has(column)).length > 1;
  const isFree = (column: number) => !hasFlags || other.has(column) || !marked.has(column);
  const [image, otherImage] = columnsOf(titles, "image", isFree);
  if (image === undefined) throw datasetError(headPlace, 'no column names the photos; call it "image"');
  if (otherImage !== undefined)
    throw datasetError(
      headPlace,
      `both "${titles[image]}" and "${titles[otherImage]}" may name the photos; rename one`,
    );
  const lists = columnsOf(titles, "tags", isFree);
  const [split] = columnsOf(titles, "split", isFree);
  const [score] = columnsOf(titles, "score", (column) => lists.length > 0 || isFree(column));
  const flags = new Map<number, string>();
  for (const [column, title] of lists.length > 0 ? [] : titles.entries()) {
    const isTag = marked.has(column) && ![image, split, score].includes(column) && !ROW_NUMBER.test(title);
    if (isTag) parseAt(headPlace, () => flags.set(column, cleanTag(head.cells[column])));
  }
  if (lists.length === 0 && flags.size === 0)
    throw datasetError(headPlace, 'expected a "tags" column, or a column of 0 and 1 for each tag');

  const listed = new Set(lists);
  const tagsOf = (cell: string, column: number): string[] => {
    // When the tags come last, they need no quotes.
    if (listed.has(Math.min(column, titles.length - 1))) return itemsOf(cell);
    if (cell && column >= titles.length)
      throw new Error("there are more cells than the header has; put quotes around a cell that holds the separator");
    const tag = flags.get(column);
    if (tag === undefined || isNo(cell)) return [];
    if (isYes(cell)) return [tag];
    throw new Error(`expected 0 or 1 under ${quoted(tag)}, but found ${quoted(cell)}; if it is no tag, remove it`);
  };
  const rows = body.map(({ cells, line }) => {
    const place = `${file}, line ${line}`;
    return parseAt(place, () => {
      const name = cleanPath(cells[image] ?? "");
      if (!/\.\w+$/.test(name)) throw new Error(`expected a file name with its extension, but found ${quoted(name)}`);
      return { place, image: name, split: cells[split], tags: cells.flatMap(tagsOf), score: cells[score] };
    });
  });
  return { rows, tags: [...flags.values()] };
}
