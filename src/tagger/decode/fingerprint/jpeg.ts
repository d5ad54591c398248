import { jpegSegmentsIn, MARKER } from "../containers/jpeg.js";
import { type Reader, type Span, uintAt } from "../containers/reader.js";
import { exifOrientation, FIELD, openTiff } from "../containers/tiff.js";
import { type Outline, windowsIn } from "./outline.js";

const START_OF_IMAGE = Buffer.from([0xff, 0xd8, 0xff]);
const END_OF_IMAGE = Buffer.from([0xff, 0xd9]);
/** What may follow 0xFF in and between scans: stuffing, restarts, tables, the next scan and fill. */
const IN_SCANS = new Set([0x00, 0xd0, 0xd1, 0xd2, 0xd3, 0xd4, 0xd5, 0xd6, 0xd7, 0xc4, 0xcc, 0xda, 0xdb, 0xdd, 0xff]);
const PROBE = 4096;
const MAX_FALSE_ENDS = 3;

export async function outlineJpeg(file: Reader, [first, last]: Span = [0, file.size]): Promise<Outline> {
  const headers: Buffer[] = [];
  let orientation: number | undefined;
  let mpf: number | undefined;
  let scans: number | undefined;
  for await (const { marker, name, start, end } of jpegSegmentsIn(file, first)) {
    const isMetadata = marker === MARKER.comment || (marker >= MARKER.app0 && marker <= MARKER.app15);
    if (!isMetadata) headers.push(await file.readSpan([start, end]));
    if (marker === MARKER.app1 && name.startsWith("Exif")) orientation ??= await exifOrientation(file, start + 4);
    if (marker === MARKER.app2 && name.startsWith("MPF\0")) mpf ??= start + 8;
    if (marker === MARKER.startOfScan) scans = end;
  }
  if (scans === undefined) throw new RangeError("the JPEG has no scan");
  let end = await endOfScans(file, scans, Math.min(last, file.size));
  const second = mpf === undefined ? undefined : await secondPicture(file, mpf, [scans, end]);
  if (second) end = await endOfScans(file, scans, second);
  return { format: "jpeg", headers, orientation, payload: [[scans, end]] };
}

/** Fujifilm's RAW: a JPEG, which holds all the metadata, and the sensor's data. */
export async function outlineRaf(file: Reader): Promise<Outline> {
  const head = await file.read(0, 108);
  const spanAt = (at: number): Span => [head.readUInt32BE(at), head.readUInt32BE(at) + head.readUInt32BE(at + 4)];
  const preview = await outlineJpeg(file, spanAt(84));
  return { ...preview, format: "raf", payload: [...preview.payload, spanAt(100)] };
}

/**
 * A JPEG does not say where it ends, and anything may follow it: a video, padding, an editor's notes. So find the first
 * probe that is not scan data, and bisect back to the end marker. Without a trailer, the probes are the later samples.
 */
async function endOfScans(file: Reader, start: number, limit: number): Promise<number> {
  let [inside, falseEnds] = [start, 0];
  for (const [from, to] of windowsIn(limit - start)) {
    const probe = await file.read(start + from, to - from);
    const marker = probe.indexOf(END_OF_IMAGE);
    if (marker >= 0 && (from === 0 || isScanData(probe.subarray(0, marker), true))) return start + from + marker;
    if (from > 0 && !isScanData(probe)) {
      let outside = start + from;
      while (outside - inside > 2 * PROBE) {
        const middle = Math.floor((inside + outside) / 2);
        if (isScanData(await file.read(middle, PROBE))) inside = middle;
        else outside = middle;
      }
      const found = (await file.readSpan([inside, Math.min(limit, outside + PROBE + 1)])).indexOf(END_OF_IMAGE);
      if (found >= 0) return inside + found;
      if (++falseEnds === MAX_FALSE_ENDS) break;
    }
    inside = start + from;
  }
  return limit;
}

/**
 * Other compressed data soon has a byte after 0xFF that a scan cannot. Text and padding have no 0xFF at all, but nor
 * has the scan of a flat area, which is told from them by bytes that differ and are not ASCII.
 */
function isScanData(bytes: Buffer, endsAtMarker = false): boolean {
  // A few bytes before an end marker prove nothing: a video has one in every 64 KB by chance.
  if (endsAtMarker && bytes.length < PROBE / 2) return false;
  let isStuffed = false;
  for (let at = bytes.indexOf(0xff); at >= 0 && at + 1 < bytes.length; at = bytes.indexOf(0xff, at + 1)) {
    if (!IN_SCANS.has(bytes[at + 1])) return false;
    isStuffed ||= bytes[at + 1] === 0;
  }
  return isStuffed || (bytes.some((byte) => byte >= 0x80) && bytes.some((byte) => byte !== bytes[0]));
}

/** A preview or gain map is scan data too. Editors often leave its offset stale, so also count back from its end. */
async function secondPicture(file: Reader, mpf: number, [scans, end]: Span): Promise<number | undefined> {
  const listed = await mpfPictures(file, mpf).catch((error) => {
    if (!(error instanceof RangeError)) throw error;
  });
  for (const start of listed ? [listed.start, end + END_OF_IMAGE.length - listed.length] : []) {
    if (start > scans && start < end && START_OF_IMAGE.equals(await file.read(start, 3))) return start;
  }
}

/** From an MPF block (CIPA DC-007): where its second picture was said to start, and the length of all but the first. */
async function mpfPictures(file: Reader, base: number): Promise<{ start: number; length: number }> {
  const tiff = await openTiff(file, base);
  const table = Buffer.from(await (await tiff.directoryAt(tiff.first)).values(FIELD.mpfEntries));
  let length = 0;
  for (let at = 16; at + 16 <= table.length; at += 16) length += uintAt(table, at + 4, 4, tiff.littleEndian);
  return { start: base + uintAt(table, 24, 4, tiff.littleEndian), length };
}
