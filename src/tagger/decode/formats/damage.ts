import type { Metadata } from "sharp";
import { damaged } from "../limits.js";
import { type Input, load, reasonOf } from "./vips.js";

/** A damaged file is still tagged if no more than this share of its rows is lost. */
const MAX_MISSING_SHARE = 0.1;

/** Returns a warning if nearly all of a damaged picture is there, and throws if not. */
export async function describeDamage(input: Input, header: Metadata, cause: unknown): Promise<string> {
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
