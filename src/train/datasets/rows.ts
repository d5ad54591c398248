import { z } from "zod";
import { FewtagsError, messageOf } from "../../base/errors.js";
import { readText } from "../../base/files.js";

export const MAX_MEGABYTES = 500;
const MAX_TAG_LENGTH = 200;
const DECIMAL = /^[-+]?(\d+([.,]\d*)?|[.,]\d+)(e[-+]?\d+)?$/i;

export function datasetError(place: string, problem: string, cause?: unknown): FewtagsError {
  return new FewtagsError("INVALID_DATASET", `${place}: ${problem}`, { cause });
}

/** Runs `read`, and blames any error on `place`. */
export function parseAt<T>(place: string, read: () => T): T {
  try {
    return read();
  } catch (cause) {
    if (cause instanceof FewtagsError) throw cause;
    if (!(cause instanceof z.ZodError)) throw datasetError(place, messageOf(cause), cause);
    const [{ path, message }] = cause.issues;
    throw datasetError(place, `${path.join(".") || "the row"}: ${message}`, cause);
  }
}

export function quoted(text: string): string {
  return JSON.stringify(text.length > 80 ? `${text.slice(0, 80)}…` : text);
}

/** With a decimal point or comma. NaN for any other text. */
export function numberOf(text: string): number {
  return DECIMAL.test(text) ? Number(text.replace(",", ".")) : Number.NaN;
}

function checkDecoded(text: string): void {
  if (/[\uFFFD\0]/.test(text)) throw new Error(`${quoted(text)} has unreadable characters; save the file as UTF-8`);
}

/** A tag as it is shown, with single spaces. Throws if it cannot be a tag. */
export function cleanTag(text: string): string {
  const tag = text.trim().normalize();
  if (!tag) throw new Error("a tag is empty");
  if (/\p{Cc}/u.test(tag)) throw new Error(`the tag ${quoted(tag)} has a control character`);
  if (tag.length > 2 * MAX_TAG_LENGTH || [...tag].length > MAX_TAG_LENGTH)
    throw new Error(`the tag ${quoted(tag)} is over the limit of ${MAX_TAG_LENGTH} characters`);
  checkDecoded(tag);
  return tag.replace(/\s+/g, " ");
}

/** The same for tags that a vocabulary takes as one word: they differ only by case, spacing, hyphens or a path's marks. */
export function tagKey(tag: string): string {
  const spaced = tag
    .normalize()
    .replaceAll("’", "'")
    .replace(/[\s_-]+/g, " ");
  return spaced
    .trim()
    .replace(/ ?\| ?| > /g, "|")
    .toLowerCase();
}

/** A photo's path as a file gives it, with forward slashes. */
export function cleanPath(text: string): string {
  const path = text.trim().replaceAll("\\", "/");
  if (!path) throw new Error("the photo's name is empty");
  checkDecoded(path);
  return path;
}

export function splitName(text?: string | null): string {
  const name = text?.trim().toLowerCase() || "train";
  return /^(val|valid|dev)$/.test(name) ? "validation" : name.replace(/^(train|test)ing$/, "$1");
}

/** The lines that hold anything. */
export function linesOf(text: string, file: string): { content: string; place: string }[] {
  return text
    .split(/\r\n|\r|\n/)
    .flatMap((line, index) => (line.trim() ? [{ content: line.trim(), place: `${file}, line ${index + 1}` }] : []));
}

export function parseJsonLine(content: string): unknown {
  if (/^[[{]$/.test(content)) throw new Error("expected a whole JSON object on each line");
  return JSON.parse(content);
}

/** One tag a line. */
export async function readTagList(path: string): Promise<string[]> {
  return linesOf(await readText(path, MAX_MEGABYTES), path).map(({ content }) => content.normalize());
}
