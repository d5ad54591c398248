import { access, constants, stat } from "node:fs/promises";
import sharp, { type Metadata, type Sharp, type SharpOptions } from "sharp";
import { FewtagsError, messageOf, readError } from "../core/errors.js";
import type { Pixels } from "../core/records.js";
import { signatureOf } from "./signature.js";

/** A path, or a file's bytes. */
export type PhotoSource = string | Uint8Array;

export interface DecodedPhoto {
  /** Of the upright original. */
  width: number;
  height: number;
  pixels: Pixels;
  /** The picture is one flat colour. */
  blank: boolean;
  warnings: string[];
}

const MAX_MEGAPIXELS = 600;
/** For files that must be held in memory whole, because they cannot be shrunk as they are read. */
const MAX_MEGAPIXELS_HELD = 150;
/** A damaged file is still tagged if no more than this share of its rows is lost. */
const MAX_MISSING_SHARE = 0.1;
const FORMATS = "JPEG, PNG, WebP, TIFF, GIF and AVIF";

// Each photo is read once, and a cached operation would keep its file open.
sharp.cache(false);

/** Reads a photo upright and in sRGB, squashed to `size` × `size`. */
export async function decodePhoto(source: PhotoSource, size: number): Promise<DecodedPhoto> {
  const header = await readHeader(source);
  const squash = (image: Sharp) => image.resize(size, size, { fit: "fill", kernel: "linear" });
  const warnings: string[] = [];
  // JPEG reports lost data as a warning; other formats warn of harmless things.
  const { data } = await render(source, squash, header.format === "jpeg" ? "warning" : "error").catch(async (cause) => {
    warnings.push(await describeDamage(source, header, cause));
    return render(source, squash, "none").catch(() => Promise.reject(damaged(reasonOf(cause), cause)));
  });
  const blank = data.every((value, i) => Math.abs(value - data[i % 3]) <= 2);
  if (blank) warnings.push("the picture is one flat colour, so it has no tags");
  return { ...header.autoOrient, pixels: { size, data }, blank, warnings };
}

/** Reads a photo upright and in sRGB, in its own proportions, with no side over `longestSide`. */
export function renderPhoto(source: PhotoSource, longestSide: number) {
  return render(source, (image) => image.resize(longestSide, longestSide, { fit: "inside" }), "none");
}

function load(source: PhotoSource, failOn: SharpOptions["failOn"]): Sharp {
  return sharp(source, { failOn, limitInputPixels: false });
}

async function render(source: PhotoSource, resize: (image: Sharp) => Sharp, failOn: SharpOptions["failOn"]) {
  const image = resize(load(source, failOn).autoOrient());
  const { data, info } = await image.toColourspace("srgb").ensureAlpha().raw().toBuffer({ resolveWithObject: true });
  return { width: info.width, height: info.height, data: flatten(data) };
}

/** RGBA to RGB, on white unless what is visible is itself nearly white. */
function flatten(rgba: Uint8Array): Uint8Array {
  let [light, coverage] = [0, 0];
  for (let i = 0; i < rgba.length; i += 4) {
    light += (rgba[i] + rgba[i + 1] + rgba[i + 2]) * rgba[i + 3];
    coverage += 3 * rgba[i + 3];
  }
  const ground = light > 215 * coverage ? 32 : 255;
  const rgb = new Uint8Array((rgba.length / 4) * 3);
  for (let from = 0, to = 0; from < rgba.length; from += 4) {
    const alpha = rgba[from + 3] / 255;
    for (let c = 0; c < 3; c++) rgb[to++] = ground + (rgba[from + c] - ground) * alpha + 0.5;
  }
  return rgb;
}

async function readHeader(source: PhotoSource): Promise<Metadata> {
  if ((typeof source === "string" ? await sizeOfFile(source) : source.length) === 0) {
    throw new FewtagsError("EMPTY_FILE", "the file is empty");
  }
  const signature = await signatureOf(source).catch((cause) => Promise.reject(readError(String(source), cause)));
  if (signature && signature !== "TIFF") throw unsupported(signature);
  const header = await load(source, "none")
    .metadata()
    .catch((cause) => {
      if (!/unsupported image format/.test(messageOf(cause))) throw damaged(reasonOf(cause), cause);
      if (signature) throw damaged("its TIFF directory cannot be read", cause);
      throw new FewtagsError("UNSUPPORTED_FORMAT", `not a picture that fewtags reads (${FORMATS})`, { cause });
    });
  const format = header.format === "heif" ? (header.compression === "av1" ? "avif" : "heic") : header.format;
  if (!["jpeg", "png", "webp", "tiff", "gif", "avif"].includes(format)) throw unsupported(format.toUpperCase());
  const held = header.isProgressive || format === "gif" || format === "avif";
  const limit = held ? MAX_MEGAPIXELS_HELD : MAX_MEGAPIXELS;
  if (header.width * header.height > limit * 1e6) {
    const kind = held ? " for progressive, interlaced, GIF and AVIF files" : "";
    throw new FewtagsError(
      "IMAGE_TOO_LARGE",
      `${header.width} × ${header.height} is over the limit of ${limit} megapixels${kind}`,
    );
  }
  return header;
}

async function sizeOfFile(path: string): Promise<number> {
  try {
    const status = await stat(path);
    // Opening a pipe or a device could wait for ever.
    if (!status.isFile()) throw new Error(status.isDirectory() ? "it is a folder" : "it is not a regular file");
    await access(path, constants.R_OK);
    return status.size;
  } catch (cause) {
    throw readError(path, cause);
  }
}

/** Returns a warning if nearly all of a damaged picture is there, and throws if not. */
async function describeDamage(source: PhotoSource, header: Metadata, cause: unknown): Promise<string> {
  const warning = `the file is damaged, but its picture could be read (${reasonOf(cause)})`;
  // libtiff goes on without a field that it rejects, such as an orientation of 0.
  if (/Bad value .* tag/.test(reasonOf(cause))) return warning;
  // Other decoders leave holes or stale memory where they fail, so the loss cannot be measured.
  if (header.format !== "jpeg" && header.format !== "gif") throw damaged(reasonOf(cause), cause);
  const side = 100;
  // In the stored frame, a decoder fills the rows that it could not read with one colour, at the bottom.
  const grey = await load(source, "none")
    .resize(side, side, { fit: "fill", kernel: "nearest" })
    .extractChannel(0)
    .raw()
    .toBuffer()
    .catch(() => Promise.reject(damaged(reasonOf(cause), cause)));
  const filler = grey[grey.length - 1];
  const isFiller = header.format !== "jpeg" || header.channels > 3 || Math.abs(filler - 128) <= 8;
  const lastRead = grey.findLastIndex((value) => Math.abs(value - filler) > 1);
  const missing = isFiller ? 1 - Math.ceil((lastRead + 1) / side) / side : 0;
  if (missing > MAX_MISSING_SHARE) {
    throw damaged(`${Math.round(missing * 100)}% of the picture is missing (${reasonOf(cause)})`, cause);
  }
  return warning;
}

function unsupported(format: string): FewtagsError {
  return new FewtagsError("UNSUPPORTED_FORMAT", `${format} is not a format that fewtags reads (${FORMATS})`);
}

function damaged(reason: string, cause: unknown): FewtagsError {
  return new FewtagsError("DAMAGED_IMAGE", `the file is damaged: ${reason}`, { cause });
}

/** The decoder's first complaint, without sharp's words around it. */
function reasonOf(error: unknown): string {
  const message = messageOf(error).replace(
    /Warning treated as error.*|Unknown error|Input \w+ has corrupt header:/g,
    "",
  );
  return message.trim().split("\n")[0] || "its picture cannot be decoded";
}
