import { decode as decodeBmp } from "bmp-ts";
import { MAX_DECODE_MB, overBudget } from "../budget.js";
import { BMP_HEADER_BYTES, bmpSizeOf } from "../containers/bmp.js";
import type { Reader } from "../containers/reader.js";
import type { Bitmap } from "../formats/render.js";
import { checkSize, damaged, unsupported } from "../limits.js";
import type { Target } from "../picture.js";
import { Shrinker } from "./shrinker.js";

/** BITMAPINFOHEADER, and its versions 2 to 5. */
const HEADER_SIZES = [40, 52, 56, 108, 124];
const UNCOMPRESSED = 0;
/** Also run lengths of 8 and of 4 bits, and bit fields without and with alpha. */
const COMPRESSIONS = [UNCOMPRESSED, 1, 2, 3, 6];
const PLAIN_MASKS: Record<number, number[]> = { 16: [0x7c00, 0x3e0, 0x1f], 32: [0xff0000, 0xff00, 0xff] };

export async function decode(file: Reader, target: Target): Promise<Bitmap> {
  const head = await file.read(0, BMP_HEADER_BYTES);
  const headerSize = head.readUInt32LE(14);
  if (!HEADER_SIZES.includes(headerSize)) throw unsupported(`BMP with a header of ${headerSize} bytes`);
  if (head.length < BMP_HEADER_BYTES) throw damaged("it ends inside its header");
  const compression = head.readUInt32LE(30);
  if (!COMPRESSIONS.includes(compression)) throw unsupported(`BMP with compression ${compression}`);
  const original = bmpSizeOf(head);
  checkSize(original, "held");
  if (file.size + 4 * original.width * original.height > MAX_DECODE_MB * 1e6)
    throw overBudget(`${original.width} × ${original.height} as a BMP`);

  const bytes = await file.read(0, file.size);
  // The later headers' masks mean nothing in an uncompressed file, and are often 0, but bmp-ts would use them.
  if (headerSize > 40 && compression === UNCOMPRESSED) {
    for (const [at, mask] of (PLAIN_MASKS[head.readUInt16LE(28)] ?? []).entries())
      bytes.writeUInt32LE(mask, BMP_HEADER_BYTES + 4 * at);
  }
  const { data } = decodeBmp(bytes, { toRGBA: true, maxResolutionInMP: Number.POSITIVE_INFINITY });
  // Alpha is 0 throughout at depths that have none, and from the many programs that leave it unset.
  let isUnset = true;
  for (let i = 3; i < data.length && isUnset; i += 4) isUnset = data[i] === 0;
  for (let i = 3; i < data.length && isUnset; i += 4) data[i] = 255;
  return { original, picture: new Shrinker(original, target).add({ ...original, data }).result() };
}
