import type { Metadata } from "sharp";
import { flatten, type Picture, type Target } from "../picture.js";
import { contrastOf, showsMore } from "./contrast.js";
import { render } from "./render.js";
import { type Input, load } from "./vips.js";

/** Each frame is drawn on those before it, so only the first are looked at: this many, with this many pixels. */
const [MAX_FRAMES, MAX_PIXELS] = [1000, 400e6];
/** The side at which frames are compared. */
export const COMPARED_SIDE = 48;

export function maxFramesOf({ width, height }: Metadata): number {
  return Math.min(MAX_FRAMES, Math.max(2, Math.floor(MAX_PIXELS / (width * height))));
}

/** The frame of a GIF or WebP with the most contrast, if it shows far more than the first. */
export async function clearerPage(input: Input, header: Metadata, target: Target): Promise<Picture | undefined> {
  const pages = Math.min(header.pages ?? 1, maxFramesOf(header));
  const strip = await load(input, "none", { pages })
    .resize(COMPARED_SIDE, COMPARED_SIDE, { fit: "fill", kernel: "nearest" })
    .ensureAlpha()
    .raw()
    .toBuffer();
  const length = strip.length / pages;
  const contrasts = Array.from({ length: pages }, (_, page) =>
    contrastOf(flatten(strip.subarray(page * length, (page + 1) * length))),
  );
  const page = contrasts.indexOf(Math.max(...contrasts));
  if (!showsMore(contrasts[page], contrasts[0])) return undefined;
  return render({ ...input, options: { ...input.options, page } }, target, "none");
}
