import { damaged } from "../limits.js";
import type { Size } from "../picture.js";
import type { Reader } from "../source.js";
import { boxesIn } from "./iso-boxes.js";

/** The proportions that a JPEG XL header can name in place of a width, from 1. */
const RATIOS = [1, 12 / 10, 4 / 3, 3 / 2, 16 / 9, 5 / 4, 2];
/** An animation may have one for each frame. */
const MAX_JXL_BOXES = 10_000;

/** Where the pieces of a JPEG XL's codestream lie. It holds the whole picture, and the other boxes only metadata. */
export async function jxlSpansOf(read: Reader, size: number): Promise<[start: number, length: number][]> {
  if ((await read(0, 1))[0] === 0xff) return [[0, size]];
  const boxes = (await boxesIn(read, 0, size, MAX_JXL_BOXES)).filter(({ type }) => /^jxl[cp]$/.test(type));
  if (boxes.length === 0) throw damaged("it has no JPEG XL codestream");
  // A partial codestream starts with its number.
  return boxes.map(({ type, start, end }) => (type === "jxlp" ? [start + 4, end - start - 4] : [start, end - start]));
}

/** The size header, which follows the codestream's two-byte signature, lowest bit first. */
export async function jxlSizeOf(read: Reader, size: number): Promise<Size> {
  const [[start]] = await jxlSpansOf(read, size);
  const bytes = await read(start + 2, 10);
  let rest = bytes.reduceRight((bits, byte) => (bits << 8n) | BigInt(byte), 0n);
  const take = (count: number) => {
    const bits = BigInt.asUintN(count, rest);
    rest >>= BigInt(count);
    return Number(bits);
  };
  const isSmall = take(1) === 1;
  const side = () => (isSmall ? 8 * (1 + take(5)) : 1 + take([9, 13, 18, 30][take(2)]));
  const [height, ratio] = [side(), take(3)];
  return { width: ratio === 0 ? side() : Math.floor(height * RATIOS[ratio - 1]), height };
}

/** A negative height says that the rows run from the top down. */
export function bmpSizeOf(head: Buffer): Size {
  return { width: head.readInt32LE(18), height: Math.abs(head.readInt32LE(22)) };
}
