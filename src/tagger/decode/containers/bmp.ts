import type { Size } from "../picture.js";

/** The file header and BITMAPINFOHEADER. */
export const BMP_HEADER_BYTES = 54;

/** A negative height says that the rows run from the top down. */
export function bmpSizeOf(head: Buffer): Size {
  return { width: head.readInt32LE(18), height: Math.abs(head.readInt32LE(22)) };
}
