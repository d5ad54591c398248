import { boxesIn } from "../containers/iso-boxes.js";
import type { Reader, Span } from "../containers/reader.js";
import { exifOrientation } from "../containers/tiff.js";
import type { Outline } from "./outline.js";

const CANON_UUID = "85c0b687820f11e08111f4ce462b6a48";
/** Enough for any codec's settings, and for the sizes of a video's first thousand frames. */
const TABLE_BYTES = 4096;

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
        // A fragmented video has too many boxes to visit, and keeps its metadata before them.
        outline.payload.push([start, file.size]);
        return;
      }
    }
  }
  await walk();
  return outline;
}
