import type { Metadata } from "sharp";
import { FIELD } from "../containers/tiff.js";
import { DEPTHS, type Depth, hasExtraChannels, hasOddSamples } from "./samples.js";
import type { Input } from "./vips.js";

/** The memory that a decode takes. */
interface MemoryCost {
  megabytes: number;
  /** Without the parts that it may not need. */
  minMegabytes: number;
  /** What about the file takes the most, in words that follow its size. */
  cause: string;
}

/** TIFF compressions: none, LZW, both kinds of Deflate, and PackBits. */
const READ_BY_ROW = [1, 5, 8, 32946, 32773];

/** Estimates from its header what libvips needs for a file. The factors were measured. */
export function memoryCostOf(input: Input, header: Metadata, fileBytes: number): MemoryCost {
  const { width, height, channels, format, isProgressive, pages = 1 } = header;
  const pixels = width * height;
  const pixelBytes = channels * (DEPTHS[header.depth as Depth]?.[0].BYTES_PER_ELEMENT ?? 8);
  const field = (name: keyof typeof FIELD) => input.directory?.fields.get(FIELD[name]) ?? 0;
  const parts: { bytes: number; cause: string; isCertain: boolean }[] = [];
  const add = (bytes: number, cause: string, isCertain = true) => parts.push({ bytes, cause, isCertain });

  // Shrinking keeps up to 2,000 rows, which a JPEG or WebP decoder has shortened already.
  const shrink = format === "jpeg" || format === "webp" ? Math.min(8, Math.max(1, Math.min(width, height) / 1000)) : 1;
  add((width / shrink) * Math.min(2.5 * height + 16, 2000) * pixelBytes, "in rows so long");
  const inFile = `in a file of ${Math.round(fileBytes / 1e6)} MB`;
  if (["gif", "webp", "heif"].includes(format)) add(fileBytes, inFile);

  // Two bytes for each coefficient, of which subsampled colour has fewer.
  const samples = Math.min(channels, { "4:2:0": 1.5, "4:2:2": 2 }[header.chromaSubsampling ?? ""] ?? channels);
  if (format === "jpeg" && isProgressive) add(2 * samples * pixels, "as a progressive JPEG");
  if (format === "png" && isProgressive) add(pixelBytes * pixels, "as an interlaced PNG");
  if (input.isAnimatedPng) add(20 * pixels + fileBytes, "as an animated PNG", false);
  if (format === "gif") add(4 * pixels, "as a GIF");
  if (format === "gif" && pages > 1) add(8 * pixels, "as an animated GIF", false);
  // Only a lossless one is held whole, and sharp does not say which kind it is.
  if (format === "webp") add((pages > 1 ? 12 : 4) * pixels, "as a WebP", false);
  if (format === "heif") {
    add((header.depth === "uchar" ? 13 : 20) * pixels, "as an AVIF");
    // Colour at full resolution takes more.
    add((header.depth === "uchar" ? 2 : 4) * pixels, "as an AVIF", false);
  }

  if (field("tileWidth") > 0) {
    add(2 * (width + field("tileWidth")) * field("tileHeight") * pixelBytes, "in tiles so large");
  } else if (format === "tiff") {
    const share = Math.min(1, (field("rowsPerStrip") || height) / height);
    // A strip is decoded a row at a time, unless each channel has its own, but its compressed bytes are read at once.
    if (field("planarConfiguration") === 2) add(share * pixels * pixelBytes * (1 + 1 / channels), "in strips so large");
    else if (!READ_BY_ROW.includes(field("compression")))
      add(share * pixels * Math.max(4, pixelBytes), "in strips so large", false);
    if (field("compression") > 1) add(share * fileBytes, "in strips so large", false);
  }
  if (hasOddSamples(input, header)) {
    add(Math.min(pixels, 2e6) * (pixelBytes + 32), "in such samples");
    if (hasExtraChannels(header))
      add(pixels * pixelBytes * (channels > 3 ? 1 : 1 + 1 / channels), "with extra channels");
  }

  const sum = (some: typeof parts) => some.reduce((total, { bytes }) => total + bytes, 0) / 1e6;
  const { cause } = parts.reduce((largest, part) => (part.bytes > largest.bytes ? part : largest));
  return { megabytes: sum(parts), minMegabytes: sum(parts.filter(({ isCertain }) => isCertain)), cause };
}
