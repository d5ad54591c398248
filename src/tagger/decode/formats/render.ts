import { type FourChannels, wrapInTiff } from "../containers/tiff.js";
import {
  type ColourCodes,
  flatten,
  orient,
  type Picture,
  type Rendering,
  type Size,
  sizeFor,
  type Target,
  uprightSize,
} from "../picture.js";
import { convertToSrgb, isHdr } from "./colour.js";
import { type FailOn, type Input, load } from "./vips.js";

/** What another decoder made of a file. */
export interface Bitmap {
  /** Before `orientation`. */
  original: Size;
  /** It shows the whole original, but may be shrunk by more one way than the other. */
  picture: FourChannels;
  orientation?: number;
  icc?: Uint8Array;
  codes?: ColourCodes;
}

export async function renderBitmap(bitmap: Bitmap, target: Target): Promise<Rendering> {
  const { original, orientation = 1, icc, codes } = bitmap;
  const input = { source: wrapInTiff(bitmap.picture, icc), codes: icc && !isHdr(codes) ? undefined : codes };
  const picture = await render(input, { ...target, ...sizeFor(original, target), fit: "fill" }, "none");
  return { original: uprightSize(original, orientation), picture: orient(picture, orientation), warnings: [] };
}

/** A file as libvips understands it. */
export async function render(input: Input, target: Target, failOn: FailOn): Promise<Picture> {
  const image = load(input, failOn, { autoOrient: true }).resize(target);
  if (input.codes) image.ensureAlpha();
  const { data, info } = await image.toColourspace("srgb").raw().toBuffer({ resolveWithObject: true });
  if (input.codes) convertToSrgb(data, input.codes);
  return { width: info.width, height: info.height, data: info.channels === 3 ? data : flatten(data) };
}
