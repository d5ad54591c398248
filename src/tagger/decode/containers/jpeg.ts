import type { Reader } from "./reader.js";

export const MARKER = {
  startOfScan: 0xda,
  app0: 0xe0,
  app1: 0xe1,
  app2: 0xe2,
  app14: 0xee,
  app15: 0xef,
  comment: 0xfe,
};

/** A JPEG's segments, up to and with the header of its first scan. `name` is how the content of each starts. */
export async function* jpegSegmentsIn(file: Reader, start = 0, maxReads = Number.POSITIVE_INFINITY) {
  for (let at = start + 2, reads = 0; reads < maxReads; reads++) {
    const head = await file.read(at, 10);
    if (head.length < 4) return;
    // Decoders pass over fill and stray bytes between segments.
    if (head[0] !== 0xff || head[1] === 0xff || head[1] === 0) {
      at++;
      continue;
    }
    const end = at + 2 + head.readUInt16BE(2);
    yield { marker: head[1], name: head.toString("latin1", 4), start: at, end };
    if (head[1] === MARKER.startOfScan) return;
    at = end;
  }
}
