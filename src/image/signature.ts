import { createReadStream } from "node:fs";
import { buffer } from "node:stream/consumers";

/** The first bytes of a file, in hexadecimal. */
const SIGNATURES = {
  // CR2, CR3, RAF, ORF and RW2.
  RAW: /^(49492a00.{8}4352|.{8}66747970637278|46554a4946494c4d|4949524f|49495500)/,
  TIFF: /^(49492a00|4d4d002a)/,
  BMP: /^424d.{8}00000000/,
  "JPEG XL": /^(ff0a|0000000c4a584c20)/,
};

export const RAW_NAME = /\.(dng|cr[23w]|nef|nrw|arw|sr[2fw]|raf|orf|rw[2l]|pef|kdc|dcr|erf|3fr|iiq|mrw|x3f)$/i;

/**
 * Names the formats that libvips either does not know or takes for another. Most RAW files are TIFFs to it, whose
 * first picture is a thumbnail or undeveloped sensor data.
 */
export async function signatureOf(source: string | Uint8Array): Promise<string | undefined> {
  const read = async (start: number) =>
    typeof source === "string"
      ? buffer(createReadStream(source, { start, end: start + 15 }))
      : Buffer.from(source.subarray(start, start + 16));
  const head = await read(0);
  const [format] = Object.entries(SIGNATURES).find(([, pattern]) => pattern.test(head.toString("hex"))) ?? [];
  if (format !== "TIFF" || head.length < 8) return format;
  const directory = await read(head[0] === 0x49 ? head.readUInt32LE(4) : head.readUInt32BE(4));
  // TIFF 6.0: a first field of NewSubfileType = 1 marks a reduced copy of another picture in the file.
  const isThumbnail = /^.{4}(fe0004000100000001000000|00fe00040000000100000001)/.test(directory.toString("hex"));
  return isThumbnail || (typeof source === "string" && RAW_NAME.test(source)) ? "RAW" : format;
}
