import { parse } from "csv-parse/sync";

export interface TableRow {
  cells: string[];
  line: number;
}

export interface Table {
  /** Lower case, with single spaces. */
  header: string[];
  rows: TableRow[];
}

/** A title and notes may stand above the header. */
const HEADER_WITHIN_LINES = 20;

/** The rows of a CSV text that hold anything. Throws the parser's error, which names the line. */
export function parseRows(text: string, delimiter: string | string[]): TableRow[] {
  const rows: TableRow[] = [];
  parse(text, {
    delimiter,
    record_delimiter: ["\r\n", "\n", "\r"],
    relax_column_count: true,
    relax_quotes: true,
    trim: true,
    skip_records_with_empty_values: true,
    on_record: (cells: string[], { lines }) => {
      // Spreadsheets keep a leading =, +, - or @ as text by putting an apostrophe before it.
      rows.push({ cells: cells.map((cell) => cell.replace(/^'(?=[=+\-@])/, "")), line: lines });
      return null;
    },
  });
  return rows;
}

/** Finds the header: the line and separator for which `score` is highest. Undefined when none scores above 0. */
export function parseTable(text: string, score: (header: string[]) => number): Table | undefined {
  let best: { delimiter: string; line: number; header: string[]; score: number } | undefined;
  for (const [index, content] of text.split(/\r\n|\r|\n/, HEADER_WITHIN_LINES).entries()) {
    for (const delimiter of [",", ";", "\t"]) {
      const header = content.split(delimiter).map((cell) =>
        cell
          .toLowerCase()
          .replace(/[\s_"]+/g, " ")
          .trim(),
      );
      if (score(header) > (best?.score ?? 0)) best = { delimiter, line: index + 1, header, score: score(header) };
    }
  }
  if (!best) return undefined;
  const { header, delimiter, line } = best;
  return { header, rows: parseRows(text, delimiter).filter((row) => row.line > line) };
}
