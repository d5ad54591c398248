import { createHash } from "node:crypto";
import { constants, open } from "node:fs/promises";
import { readError } from "../../../base/errors.js";
import { outlineJxl, outlineMovie } from "./boxes.js";
import { outlineGif, outlinePng, outlineWebp } from "./chunks.js";
import { outlineHeif } from "./heif.js";
import { outlineJpeg, outlineRaf } from "./jpeg.js";
import { lengthOf, type Outline, samplesOf } from "./outline.js";
import { Reader } from "./reader.js";
import { outlineTiff } from "./tiff.js";

/** Catalogues store fingerprints: any change to what is hashed, here or in a walker, needs a new version. */
const VERSION = 1;

/** By a file's first bytes, in hexadecimal. BMP has no metadata to pass over, so it needs no walker. */
const WALKERS: [RegExp, (file: Reader) => Promise<Outline>][] = [
  [/^ffd8ff/, outlineJpeg],
  [/^89504e470d0a1a0a/, outlinePng],
  [/^52494646.{8}57454250/, outlineWebp],
  [/^47494638/, outlineGif],
  // TIFF and BigTIFF, then RW2 and ORF.
  [/^(49492[ab]00|4d4d002[ab]|49495500|494952(4f|53)|4d4d4f52)/, outlineTiff],
  [/^46554a4946494c4d/, outlineRaf],
  [/^(ff0a|0000000c4a584c20)/, outlineJxl],
  // ftyp, or what an old QuickTime file starts with: moov, mdat, wide, free or skip.
  [
    /^.{8}(66747970|6d6f6f76|6d646174|77696465|66726565|736b6970)/,
    async (file) => (await outlineHeif(file)) ?? outlineMovie(file),
  ],
];

/**
 * Identifies the picture in a file, whatever its name and metadata, from a few hundred kilobytes: its coding headers,
 * its orientation, and the length and samples of its data. A file of unknown or broken structure is sampled whole.
 */
export async function fingerprintOf(path: string): Promise<string> {
  try {
    // Without O_NONBLOCK, opening a pipe would wait for ever.
    const handle = await open(path, constants.O_RDONLY | constants.O_NONBLOCK);
    try {
      const status = await handle.stat();
      if (!status.isFile()) throw new Error(status.isDirectory() ? "it is a folder" : "it is not a regular file");
      const reader = () => new Reader(handle, status.size);
      return await byStructure(reader()).catch((error) => {
        if (!(error instanceof RangeError)) throw error;
        return digest(reader(), { format: "file", headers: [], payload: [[0, status.size]], uncompressed: true });
      });
    } finally {
      await handle.close();
    }
  } catch (cause) {
    throw readError(path, cause);
  }
}

/** Walkers, like Buffer's own methods, throw a RangeError where a file is not as its format says. */
async function byStructure(file: Reader): Promise<string> {
  const head = (await file.read(0, 12)).toString("hex");
  const outline = await WALKERS.find(([pattern]) => pattern.test(head))?.[1](file);
  if (!outline || lengthOf(file.clip(outline.payload)) === 0) throw new RangeError("no picture was found");
  return digest(file, outline);
}

async function digest(file: Reader, { format, headers, orientation = 1, ...data }: Outline): Promise<string> {
  const payload = file.clip(data.payload);
  const hash = createHash("sha256").update(`${format} ${orientation} ${lengthOf(payload)} ${headers.length}`);
  for (const header of headers) hash.update(` ${header.length} `).update(header);
  for (const sample of await samplesOf(file, payload, data.uncompressed)) hash.update(sample);
  return `${VERSION}:${hash.digest("hex").slice(0, 32)}`;
}
