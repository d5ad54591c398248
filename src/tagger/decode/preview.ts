import sharp from "sharp";
import { type PhotoSource, renderPhoto } from "./decode.js";

/** Any photo as an upright sRGB JPEG with no metadata, and no side over `longestSide`. */
export async function renderJpeg(source: PhotoSource, longestSide: number): Promise<Uint8Array> {
  const { width, height, data } = await renderPhoto(source, longestSide);
  return sharp(data, { raw: { width, height, channels: 3 } })
    .jpeg({ quality: 82 })
    .toBuffer();
}
