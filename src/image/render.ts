import sharp, { type Metadata, type Sharp, type SharpOptions } from "sharp";
import { FewtagsError, messageOf } from "../core/errors.js";
import { type ColourCodes, convertToSrgb, isHdr } from "./colour.js";
import { checkSize, damaged, FORMATS, largeDecodes, unsupported } from "./limits.js";
import { orient, type Picture, type Rendering, type Size, sizeFor, type Target, uprightSize } from "./picture.js";
import type { PhotoSource } from "./source.js";
import { wrapInTiff } from "./tiff.js";

/** A file that libvips reads, with what libvips would not find out for itself. */
export interface Input {
  source: PhotoSource;
  options?: SharpOptions;
  codes?: ColourCodes;
}

/** What another decoder made of a file. */
export interface Bitmap {
  /** Before `orientation`. */
  original: Size;
  /** RGBA. It shows the whole original, but may be shrunk by more one way than the other. */
  picture: Picture;
  orientation?: number;
  icc?: Uint8Array;
  codes?: ColourCodes;
}

/** A damaged file is still tagged if no more than this share of its rows is lost. */
const MAX_MISSING_SHARE = 0.1;

// Each photo is read once, and a cached operation would keep its file open.
sharp.cache(false);

export async function renderFile(input: Input, target: Target): Promise<Rendering> {
  const header = await readHeader(input);
  // A profile says more than the codes do, unless they name HDR, which a profile does not describe.
  const codes = header.hasProfile && !isHdr(input.codes) ? undefined : input.codes;
  const work = async () => {
    const warnings: string[] = [];
    const attempt = (failOn: SharpOptions["failOn"]) => render({ ...input, codes }, target, failOn);
    // JPEG reports lost data as a warning; other formats warn of harmless things.
    const picture = await attempt(header.format === "jpeg" ? "warning" : "error").catch(async (cause) => {
      warnings.push(await describeDamage(input, header, cause));
      return attempt("none").catch(() => Promise.reject(damaged(reasonOf(cause), cause)));
    });
    return { original: input.options?.autoOrient === false ? header : header.autoOrient, picture, warnings };
  };
  // AVIF takes several times the memory of the others for each pixel.
  const isLarge = isHeld(header) && header.width * header.height > (header.format === "heif" ? 8e6 : 40e6);
  return isLarge ? largeDecodes.run(work) : work();
}

export async function renderBitmap(bitmap: Bitmap, target: Target): Promise<Rendering> {
  const { original, orientation = 1, icc, codes } = bitmap;
  const input = { source: wrapInTiff(bitmap.picture, icc), codes: icc && !isHdr(codes) ? undefined : codes };
  const picture = await render(input, { ...target, ...sizeFor(original, target), fit: "fill" }, "none");
  return { original: uprightSize(original, orientation), picture: orient(picture, orientation), warnings: [] };
}

function load({ source, options, codes }: Input, failOn: SharpOptions["failOn"]): Sharp {
  return sharp(source, { failOn, limitInputPixels: false, ignoreIcc: isHdr(codes), ...options });
}

async function render(input: Input, target: Target, failOn: SharpOptions["failOn"]): Promise<Picture> {
  const image = load({ ...input, options: { autoOrient: true, ...input.options } }, failOn).resize(target);
  if (input.codes) image.ensureAlpha();
  const { data, info } = await image.toColourspace("srgb").raw().toBuffer({ resolveWithObject: true });
  if (input.codes) convertToSrgb(data, input.codes);
  return { width: info.width, height: info.height, data: info.channels === 3 ? data : flatten(data) };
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

/** Whether a file must be held in memory whole, because it cannot be shrunk as it is read. */
function isHeld({ isProgressive, format }: Metadata): boolean {
  return isProgressive || format === "gif" || format === "heif";
}

export async function readHeader(input: Input): Promise<Metadata> {
  const header = await load(input, "none")
    .metadata()
    .catch((cause) => {
      if (!/unsupported image format/.test(messageOf(cause))) throw damaged(reasonOf(cause), cause);
      throw new FewtagsError("UNSUPPORTED_FORMAT", `not a picture that fewtags reads (${FORMATS})`, { cause });
    });
  const format = header.compression === "av1" ? "avif" : header.format;
  if (!["jpeg", "png", "webp", "tiff", "gif", "avif"].includes(format)) throw unsupported(format.toUpperCase());
  checkSize(header, isHeld(header) ? "held" : "any");
  return header;
}

/** Returns a warning if nearly all of a damaged picture is there, and throws if not. */
async function describeDamage(input: Input, header: Metadata, cause: unknown): Promise<string> {
  const warning = `the file is damaged, but its picture could be read (${reasonOf(cause)})`;
  // libtiff goes on without a field that it rejects, such as an orientation of 0.
  if (/Bad value .* tag/.test(reasonOf(cause))) return warning;
  // Other decoders leave holes or stale memory where they fail, so the loss cannot be measured.
  if (header.format !== "jpeg" && header.format !== "gif") throw damaged(reasonOf(cause), cause);
  const side = 100;
  // In the stored frame, a decoder fills the rows that it could not read with one colour, at the bottom.
  const grey = await load(input, "none")
    .resize(side, side, { fit: "fill", kernel: "nearest" })
    .extractChannel(0)
    .raw()
    .toBuffer()
    .catch(() => Promise.reject(damaged(reasonOf(cause), cause)));
  const filler = grey[grey.length - 1];
  const isFiller = header.format !== "jpeg" || header.channels > 3 || Math.abs(filler - 128) <= 8;
  const lastRead = grey.findLastIndex((value) => Math.abs(value - filler) > 1);
  const missing = isFiller ? 1 - Math.ceil((lastRead + 1) / side) / side : 0;
  if (missing > MAX_MISSING_SHARE) throw damaged(`${Math.round(missing * 100)}% of the picture is missing`, cause);
  return warning;
}

/** The decoder's first complaint, without sharp's words around it. */
function reasonOf(error: unknown): string {
  const message = messageOf(error).replace(
    /Warning treated as error.*|Unknown error|Input \w+ has corrupt header:/g,
    "",
  );
  return message.trim().split("\n")[0] || "its picture cannot be decoded";
}
