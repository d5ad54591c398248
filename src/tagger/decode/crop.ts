import sharp from "sharp";
import type { Pixels } from "../../base/records.js";

/** A square of some pixels, resized to `size`. */
export async function cropSquare(
  pixels: Pixels,
  left: number,
  top: number,
  side: number,
  size: number,
): Promise<Pixels> {
  const image = sharp(pixels.data, { raw: { width: pixels.size, height: pixels.size, channels: 3 } });
  const part = image.extract({ left, top, width: side, height: side }).resize(size, size, { kernel: "cubic" });
  return { size, data: await part.raw().toBuffer() };
}
