import type { Detail } from "../../base/records.js";
import type { DecodedPhoto } from "../decode/decode.js";
import type { Size } from "../decode/picture.js";
import { hasStructure } from "../decode/structure.js";

/** In pixels: the longer side, and the shorter. At 24 pixels long, two tags in five are wrong. */
const [MIN_LENGTH, MIN_BREADTH] = [32, 16];

export function detailOf({ pixels, blank }: Pick<DecodedPhoto, "pixels" | "blank">): Detail {
  return blank ? "blank" : hasStructure(pixels) ? "full" : "featureless";
}

/** Why a picture is given no tags, if it is not. The model would name one all the same, and with confidence. */
export function whyUntagged({ width, height, detail }: Size & { detail: Detail }): string | undefined {
  if (detail === "blank") return "the picture is one flat colour, so it has no tags";
  if (Math.max(width, height) < MIN_LENGTH || Math.min(width, height) < MIN_BREADTH)
    return `the picture is only ${width} × ${height} pixels, too small to show anything, so it has no tags`;
  if (detail === "featureless") return "the picture shows nothing but noise or smooth shading, so it has no tags";
  return undefined;
}
