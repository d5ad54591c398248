import { parse } from "csv-parse/sync";

export interface TableRow {
  cells: string[];
  line: number;
}

export interface Table {
  /** Lower case, with single spaces. */
  header: string[];
  /** The rows down to the header, which is the last of them. */
  top: TableRow[];
  rows: TableRow[];
}

/** A title and notes may stand above the header. */
const MAX_HEADER_LINE = 20;

/** The rows of a CSV text that hold anything. Throws the parser's error, which names the line. */
function parseRows(text: string, delimiter: string): TableRow[] {
  const rows: TableRow[] = [];
  // The parser would count a CRLF inside quotes as two lines.
  parse(text.replace(/\r\n?/g, "\n"), {
    delimiter,
    relax_column_count: true,
    relax_quotes: true,
    trim: true,
    skip_empty_lines: true,
    skip_records_with_empty_values: true,
    on_record: (cells: string[], { lines }) => {
      // Spreadsheets keep a leading =, +, - or @ as text by putting an apostrophe before it.
      rows.push({ cells: cells.map((cell) => cell.replace(/^'(?=[=+\-@＝＋－＠])/, "")), line: lines });
      return null;
    },
  });
  return rows;
}

/** Finds the header: the line and separator for which `score` is highest. Undefined when none scores above 0. */
export function findHeader(text: string, score: (header: string[]) => number) {
  let best: { delimiter: string; line: number; header: string[]; score: number } | undefined;
  for (const [index, content] of text.split(/\r\n|\r|\n/, MAX_HEADER_LINE).entries()) {
    for (const delimiter of [",", ";", "\t"]) {
      const header = content.split(delimiter).map((cell) =>
        cell
          .toLowerCase()
          .replace(/[\s_"]+/g, " ")
          .trim(),
      );
      const found = { delimiter, line: index + 1, header, score: score(header) };
      if (found.score > (best?.score ?? 0)) best = found;
    }
  }
  return best;
}

/** The table under the header that `findHeader` finds. */
export function parseTable(text: string, score: (header: string[]) => number): Table | undefined {
  const best = findHeader(text, score);
  if (!best) return undefined;
  const { header, delimiter, line } = best;
  const rows = parseRows(text, delimiter);
  return { header, top: rows.filter((row) => row.line <= line), rows: rows.filter((row) => row.line > line) };
}
