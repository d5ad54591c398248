import { PNG_SIGNATURE_BYTES, pngChunkAt } from "../containers/png.js";
import type { Reader, Span } from "../containers/reader.js";
import { exifOrientation } from "../containers/tiff.js";
import type { Outline } from "./outline.js";

/** GIF cannot be walked by seeking, so only this much of its picture data is. */
const GIF_BYTES_WALKED = 128 << 10;

/** The last sample holds zlib's checksum of every pixel, so even a PNG stored uncompressed needs few samples. */
export async function outlinePng(file: Reader): Promise<Outline> {
  const headers: Buffer[] = [];
  let orientation: number | undefined;
  let data: Span | undefined;
  let previous: Buffer | undefined;
  for (let at = PNG_SIGNATURE_BYTES; at + 12 <= file.size; ) {
    const chunk = await pngChunkAt(file, at, data ? 64 : undefined);
    if (!chunk) throw new RangeError("the file has been cut short");
    const { head, type, span } = chunk;
    if (type === "IEND") break;
    const stride = chunk.next - at;
    let count = 1;
    if (type === "IDAT" || type === "fdAT") {
      if (previous?.equals(head)) count = await countRepeats(file, at, stride, head);
      data = [data?.[0] ?? at, at + count * stride];
    } else if (type === "eXIf") orientation ??= await exifOrientation(file, span[0]);
    else if (["IHDR", "PLTE", "tRNS", "acTL"].includes(type)) headers.push(await file.readSpan([at + 4, span[1]]));
    previous = head;
    at += count * stride;
  }
  return { format: "png", headers, orientation, payload: data ? [data] : [] };
}

/** Encoders cut their data into thousands of chunks of one size, whose number bisection finds. */
async function countRepeats(file: Reader, start: number, stride: number, head: Buffer): Promise<number> {
  let [known, beyond] = [0, Math.ceil((file.size - start) / stride)];
  while (beyond - known > 1) {
    const middle = Math.floor((known + beyond) / 2);
    if (head.equals(await file.read(start + middle * stride, head.length, 0))) known = middle;
    else beyond = middle;
  }
  return known + 1;
}

/** VP8X is left out: it appears with the first metadata, and its flags say which there is. */
export async function outlineWebp(file: Reader): Promise<Outline> {
  const end = Math.min(file.size, 8 + (await file.read(4, 4)).readUInt32LE(0));
  const payload: Span[] = [];
  let orientation: number | undefined;
  for (let at = 12; at + 8 <= end; ) {
    const head = await file.read(at, 8, 0);
    const [type, length] = [head.toString("latin1", 0, 4), head.readUInt32LE(4)];
    if (["VP8 ", "VP8L", "ALPH", "ANIM", "ANMF"].includes(type)) payload.push([at, at + 8 + length]);
    else if (type === "EXIF") orientation ??= await exifOrientation(file, at + 8);
    at += 8 + length + (length % 2);
  }
  return { format: "webp", headers: [], orientation, payload };
}

/** The signature is left out: an editor raises 87a to 89a. */
export async function outlineGif(file: Reader): Promise<Outline> {
  const [IMAGE, EXTENSION, GRAPHIC_CONTROL] = [0x2c, 0x21, 0xf9];
  const paletteBytes = (flags: number) => (flags & 0x80 ? 6 << (flags & 7) : 0);
  const byteAt = async (at: number) => (await file.read(at, 1, 32 << 10)).readUInt8(0);
  let at = 13 + paletteBytes(await byteAt(10));
  const headers = [await file.readSpan([6, at])];
  const payload: Span[] = [];
  for (let walked = 0; at < file.size; ) {
    const [start, kind] = [at, await byteAt(at)];
    if (kind !== IMAGE && kind !== EXTENSION) break;
    const counts = kind === IMAGE || (await byteAt(at + 1)) === GRAPHIC_CONTROL;
    at += kind === IMAGE ? 11 + paletteBytes(await byteAt(at + 9)) : 2;
    for (let length = 1; length > 0; at += 1 + length) {
      if (counts && walked + at - start > GIF_BYTES_WALKED) {
        return { format: "gif", headers, payload: [...payload, [start, file.size]] };
      }
      length = await byteAt(at);
    }
    if (counts) {
      payload.push([start, at]);
      walked += at - start;
    }
  }
  return { format: "gif", headers, payload };
}
