import type { Reader, Span } from "../containers/reader.js";

/** What defines a file's picture. Nothing in it may depend on where in the file a thing lies, except `payload`. */
export interface Outline {
  format: string;
  /** Hashed whole: sizes, coding tables, palettes. */
  headers: (string | Buffer)[];
  /** As in Exif, 1 to 8. */
  orientation?: number;
  /** The coded picture, taken as one run of bytes. */
  payload: Span[];
  /** A local change then moves no other byte, so only a sample that falls on it can tell. */
  uncompressed?: boolean;
}

const EDGE = 4096;
const COMPRESSED = { count: 14, length: 4096 };
const UNCOMPRESSED = { count: 512, length: 512 };
const GOLDEN_RATIO = 0.6180339887498949;

/** The parts of `spans` that a file of this size holds, with neighbours joined. */
export function clip(spans: readonly Span[], size: number): Span[] {
  const held: Span[] = [];
  for (const [start, claimedEnd] of spans) {
    const [end, last] = [Math.min(claimedEnd, size), held.at(-1)];
    if (!(start < end)) continue;
    if (last?.[1] === start) last[1] = end;
    else held.push([start, end]);
  }
  return held;
}

export function lengthOf(spans: readonly Span[]): number {
  return spans.reduce((sum, [start, end]) => sum + end - start, 0);
}

/** Where to sample a run of `total` bytes, in order: both ends, and one place in each of some equal parts between. */
export function windowsIn(total: number, uncompressed = false): Span[] {
  const { count, length } = uncompressed ? UNCOMPRESSED : COMPRESSED;
  const part = Math.floor((total - 2 * EDGE) / count);
  if (part <= length) return [[0, total]];
  const inner = Array.from({ length: count }, (_, i): Span => {
    // Equal steps could keep time with the rows, and all fall in a white border.
    const start = EDGE + i * part + Math.floor(((i * GOLDEN_RATIO) % 1) * (part - length));
    return [start, start + length];
  });
  return [[0, EDGE], ...inner, [total - EDGE, total]];
}

/** The bytes in those windows, where `payload` is taken as one run. */
export function samplesOf(file: Reader, payload: readonly Span[], uncompressed?: boolean): Promise<Buffer[]> {
  const pieces: Span[] = [];
  let [index, passed] = [0, 0];
  for (let [from, to] of windowsIn(lengthOf(payload), uncompressed)) {
    while (from < to && index < payload.length) {
      const [start, end] = payload[index];
      const upTo = Math.min(to, passed + end - start);
      if (from < upTo) {
        pieces.push([start + from - passed, start + upTo - passed]);
        from = upTo;
      } else {
        passed += end - start;
        index++;
      }
    }
  }
  return Promise.all(pieces.map(([start, end]) => file.read(start, end - start, 0)));
}
