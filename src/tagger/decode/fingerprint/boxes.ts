import type { Outline } from "./outline.js";
import { type Reader, type Span, uintAt } from "./reader.js";
import { exifOrientation } from "./tiff.js";

export interface Box {
  type: string;
  /** Without the box's own header. */
  span: Span;
}

const CANON_UUID = "85c0b687820f11e08111f4ce462b6a48";
/** Enough for any codec's settings, and for the sizes of a film's first thousand frames. */
const TABLE_BYTES = 4096;

/** The boxes (ISO 14496-12) in a span, up to whatever is not one, such as a trailer. */
export async function* boxesIn(file: Reader, [start, end]: Span = [0, file.size]): AsyncGenerator<Box> {
  for (let at = start; at + 8 <= Math.min(end, file.size); ) {
    const head = await file.read(at, 16);
    const [short, type] = [head.readUInt32BE(0), head.toString("latin1", 4, 8)];
    const headBytes = short === 1 ? 16 : 8;
    const length = short === 1 ? uintAt(head, 8, 8) : short || end - at;
    if (length < headBytes) return;
    yield { type, span: [at + headBytes, Math.min(end, at + length)] };
    at += length;
  }
}

/** MP4, QuickTime and Canon's CR3. Metadata lies outside mdat, which editors move but do not change. */
export async function outlineMovie(file: Reader): Promise<Outline> {
  const outline: Outline = { format: "movie", headers: [], payload: [] };
  async function walk(within?: Span): Promise<void> {
    for await (const { type, span } of boxesIn(file, within)) {
      const [start, end] = span;
      if (["moov", "trak", "edts", "mdia", "minf", "stbl"].includes(type)) await walk(span);
      else if (type === "mdat") outline.payload.push(span);
      else if (["stsd", "stsz", "elst"].includes(type)) {
        outline.headers.push(await file.read(start, Math.min(end - start, TABLE_BYTES)));
      } else if (type === "tkhd") {
        // The matrix is followed only by a width and a height. Its first two rows turn and mirror.
        outline.headers.push(await file.read(end - 44, 24));
      } else if (type === "uuid" && (await file.read(start, 16)).toString("hex") === CANON_UUID) {
        await walk([start + 16, end]);
      } else if (type === "CMT1") outline.orientation = await exifOrientation(file, start);
      else if (type === "moof") {
        // A fragmented film has too many boxes to visit, and keeps its metadata before them.
        outline.payload.push([start, file.size]);
        return;
      }
    }
  }
  await walk();
  return outline;
}

/** The codestream, bare or in boxes. It holds its own orientation, which overrules Exif. */
export async function outlineJxl(file: Reader): Promise<Outline> {
  const payload: Span[] = [];
  if ((await file.read(0, 1))[0] === 0xff) payload.push([0, file.size]);
  else {
    for await (const { type, span } of boxesIn(file)) {
      if (type === "jxlc") payload.push(span);
      else if (type === "jxlp") payload.push([span[0] + 4, span[1]]);
    }
  }
  return { format: "jxl", headers: [], payload };
}
