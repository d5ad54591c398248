import type { Metadata } from "sharp";
import { FewtagsError } from "../../../base/errors.js";
import { jpegSegmentsIn, MARKER } from "../containers/jpeg.js";
import type { Reader } from "../containers/reader.js";
import { type Picture, type Size, type Target, validOrientation } from "../picture.js";
import { renderBitmap } from "./render.js";
import { type FailOn, type Input, load } from "./vips.js";

const MAX_SEGMENTS = 10_000;
/** Inks are judged at this size at least, since shrinking blends bare paper with its neighbours. */
const MIN_SIDE = 448;
/** As a share of the picture's colours. With a smaller margin, neither way round is believed. */
const MIN_MARGIN = 0.1;
/** Of 255: no ink, but for the noise of compression. */
const NO_INK = 8;

/** Whether a JPEG has Adobe's segment, the only thing that says how four channels are coded. */
export async function hasAdobeMarker(file: Reader): Promise<boolean> {
  for await (const { marker, name } of jpegSegmentsIn(file, 0, MAX_SEGMENTS)) {
    if (marker === MARKER.app14 && name.startsWith("Adobe")) return true;
  }
  return false;
}

/**
 * A four-channel JPEG without Adobe's segment holds CMYK or YCCK, with 0 for no ink or, if the segment was only
 * stripped, for full ink. libvips always takes it for the last kind of CMYK, so the samples must say which it is.
 */
export async function renderUnmarkedCmyk(
  input: Input,
  header: Metadata,
  target: Target,
  failOn: FailOn,
): Promise<Picture> {
  const side = (name: keyof Size) => Math.min(header[name], Math.max(MIN_SIDE, target[name]));
  const size = { width: side("width"), height: side("height") };
  const image = load(input, failOn, { ignoreIcc: true }).pipelineColourspace("cmyk").toColourspace("cmyk");
  const data = await image
    .resize({ ...size, fit: "fill", kernel: "linear" })
    .raw()
    .toBuffer();
  const inks = inferCmyk(data.map((level) => 255 - level));
  if (!inks) {
    throw new FewtagsError(
      "UNSUPPORTED_FORMAT",
      "the CMYK JPEG has no Adobe marker to say whether its inks are inverted, and its picture does not show it; save it again as RGB",
    );
  }
  const orientation = input.options?.autoOrient === false ? 1 : validOrientation(header.orientation);
  const picture = { ...size, data: inks, isCmyk: true };
  return (await renderBitmap({ original: header, picture, orientation, icc: header.icc }, target)).picture;
}

/** The stored samples as CMYK with 0 for no ink, or undefined if both ways round are as likely. */
function inferCmyk(stored: Uint8Array): Uint8Array | undefined {
  const cmyk = asYcck(stored) ?? stored;
  const margin = polarityMargin(cmyk);
  return Math.abs(margin) < MIN_MARGIN ? undefined : margin > 0 ? cmyk : cmyk.map((level) => 255 - level);
}

/**
 * A separation leaves black out of all but the shadows, or else one of the three colours, and seldom lays an ink solid.
 * Inverted, it does the opposite. This is the share of colours with an ink left out, less that with a solid one.
 */
function polarityMargin(cmyk: Uint8Array): number {
  const vote = (min: number, max: number) => Number(min <= NO_INK) - Number(max >= 255 - NO_INK);
  // Each colour counts once, or a black sky would outvote all the rest.
  const seen = new Set<number>();
  let margin = 0;
  for (let i = 0; i < cmyk.length; i += 4) {
    const [c, m, y, k] = [cmyk[i], cmyk[i + 1], cmyk[i + 2], cmyk[i + 3]];
    const colour = (c >> 4) * 4096 + (m >> 4) * 256 + (y >> 4) * 16 + (k >> 4);
    if (seen.has(colour)) continue;
    seen.add(colour);
    margin += vote(k, k) + vote(Math.min(c, m, y), Math.max(c, m, y));
  }
  return margin / seen.size;
}

/**
 * Converts YCCK as libjpeg does, if that is what the samples are: then nearly every pixel is a colour that exists,
 * and the picture's detail is in the first channel alone, where inks would all have it.
 */
function asYcck(stored: Uint8Array): Uint8Array | undefined {
  const cmyk = new Uint8ClampedArray(stored);
  let [outside, ownDetail, unsharedDetail] = [0, 0, 0];
  for (let i = 0; i < stored.length; i += 4) {
    const [y, cb, cr] = [stored[i], stored[i + 1] - 128, stored[i + 2] - 128];
    const rgb = [y + 1.402 * cr, y - 0.344136 * cb - 0.714136 * cr, y + 1.772 * cb];
    if (rgb.some((level) => level < -24 || level > 279)) outside++;
    for (let c = 0; c < 3; c++) cmyk[i + c] = 255 - rgb[c];
    const step = (c: number) => stored[i + c] - stored[Math.max(0, i - 4) + c];
    ownDetail += Math.abs(step(1)) + Math.abs(step(2));
    unsharedDetail += Math.abs(step(1) - step(0)) + Math.abs(step(2) - step(0));
  }
  return 4 * outside < 0.02 * stored.length && ownDetail <= 1.5 * unsharedDetail
    ? new Uint8Array(cmyk.buffer)
    : undefined;
}
