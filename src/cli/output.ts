import { type ErrorRecord, FewtagsError, messageOf } from "../base/errors.js";

export const SOME_FAILED = 1;
export const COULD_NOT_RUN = 2;

// A failed write is reported to `print`'s callback; without a listener it would also end the process.
process.stdout.on("error", () => {});

/** Writes to standard output, and waits until it is taken. False when the reader has gone, as `head` does. */
export function print(text: string): Promise<boolean> {
  return new Promise((resolve, reject) => {
    process.stdout.write(text, (cause?: NodeJS.ErrnoException | null) => {
      if (!cause || cause.code === "EPIPE") resolve(!cause);
      else reject(new FewtagsError("FILE_UNWRITABLE", `cannot write the output: ${messageOf(cause)}`, { cause }));
    });
  });
}

/** A queue's URL that was typed in the wrong place is quoted by the error, so its password is hidden here. */
export function warn(message: string): void {
  const shown = printable(message).replace(/(rediss?:\/+)\S*@/gi, "$1***@");
  clearLine();
  process.stderr.write(`fewtags: ${shown}\n`);
}

/** Clears a progress bar's line for other output. The bar comes back at its next redraw. */
export function clearLine(): void {
  if (process.stderr.isTTY) process.stderr.write("\r\x1b[K");
}

type Failure = { path: string | null; error: ErrorRecord };

export const describeFailure = ({ path, error }: Failure) => `${path}: ${error.message} (${error.code})`;

export function showFailure(failure: Failure): void {
  process.exitCode = SOME_FAILED;
  warn(describeFailure(failure));
}

export const jsonLine = (value: unknown) => `${JSON.stringify(value)}\n`;

export function warnOfVideos(skipped: number): void {
  if (skipped > 0) warn(`Skipped ${counted(skipped, "video")}, since ffmpeg is not on the PATH.`);
}

/** Spells out control characters, so that a file's name cannot drive the terminal. */
export function printable(text: string): string {
  return text.replace(/\p{Cc}/gu, (character) => `\\x${character.charCodeAt(0).toString(16).padStart(2, "0")}`);
}

/** Lines up columns. Those in `rightAligned` hold numbers. */
export function table(rows: string[][], rightAligned: number[] = [], indent = ""): string {
  const cells = rows.map((row) => row.map(printable));
  const widths = cells[0]?.map((_, column) => cells.reduce((widest, row) => Math.max(widest, row[column].length), 0));
  const pad = (cell: string, column: number) =>
    rightAligned.includes(column) ? cell.padStart(widths[column]) : cell.padEnd(widths[column]);
  return cells.map((row) => `${indent}${row.map(pad).join("  ").trimEnd()}\n`).join("");
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

export function percent(share: number, digits = 0): string {
  return `${(100 * share).toFixed(digits)}%`;
}

/** A share as a percentage, without its sign. */
export function points(share: number | null): string {
  return share === null ? "-" : (100 * share).toFixed(1);
}

/** Such as "3 encoded, 1 failed", without the counts that are 0. */
export function listCounts(counts: Record<string, number>): string {
  return Object.entries(counts)
    .flatMap(([what, count]) => (count > 0 ? [`${count} ${what}`] : []))
    .join(", ");
}

/** The first ten, and how many more there are. */
export function listNames(names: string[]): string {
  return (names.length > 10 ? [...names.slice(0, 10), `${names.length - 10} more`] : names).join(", ");
}
