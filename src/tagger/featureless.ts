import type { Detail, Pixels } from "../core/records.js";
import type { DecodedPhoto } from "../image/decode.js";
import type { Request } from "./request.js";

/** Pixels are averaged over squares, which evens out noise and fine texture: this many across, of at least this side. */
const [SQUARES, LEAST_SIDE] = [28, 8];
/** In levels of 255, between neighbouring squares. Blank walls stay under 8, and ordinary photos pass 60. */
const LEAST_EDGE = 10;

export function detailOf({ pixels, blank }: Pick<DecodedPhoto, "pixels" | "blank">): Detail {
  return blank ? "blank" : hasEdge(pixels) ? "full" : "featureless";
}

/** Every word that fits a blank wall is another guess at the same surface, so only the best is given. */
export function limitIfFeatureless(request: Request, { detail, warnings }: { detail: Detail; warnings: string[] }) {
  if (detail !== "featureless" || request.select === "top") return { request, warnings };
  return {
    request: { ...request, limit: 1 },
    warnings: [...warnings, "the picture has almost no detail, so it has one tag at most"],
  };
}

function hasEdge({ size, data }: Pixels): boolean {
  const side = Math.max(LEAST_SIDE, Math.floor(size / SQUARES));
  const meanAt = (left: number, top: number, channel: number) => {
    let sum = 0;
    for (let y = top; y < top + side; y++)
      for (let x = left; x < left + side; x++) sum += data[3 * (y * size + x) + channel];
    return sum / side ** 2;
  };
  for (let y = 0; y + side <= size; y += side) {
    for (let x = 0; x + side <= size; x += side) {
      for (let channel = 0; channel < 3; channel++) {
        const own = meanAt(x, y, channel);
        const before = [meanAt(Math.max(0, x - side), y, channel), meanAt(x, Math.max(0, y - side), channel)];
        if (before.some((other) => Math.abs(own - other) >= LEAST_EDGE)) return true;
      }
    }
  }
  return false;
}
