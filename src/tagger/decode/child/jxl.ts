import Vips from "wasm-vips";
import { jxlCodestreamOf, jxlSizeOf } from "../containers/jxl.js";
import type { Reader } from "../containers/reader.js";
import { contrastOf, mayFadeIn, showsMore } from "../formats/contrast.js";
import type { Bitmap } from "../formats/render.js";
import { checkSize, damaged } from "../limits.js";
import { flatten, sizeFor, type Target } from "../picture.js";

/** Leaves the last resize at least this much to do. */
const MARGIN = 1.5;
/** Of an animation that starts with little to see, the frames at these shares of its length are tried. */
const FRAME_SHARES = [1 / 2, 1];
const PROFILE = "icc-profile-data";

// sharp's libvips is built without JPEG XL.
const vips = await Vips({ dynamicLibraries: ["vips-jxl.wasm"] });
vips.concurrency(1);
vips.Cache.max(0);

/** The decoder turns the picture upright. */
export async function decode(file: Reader, target: Target): Promise<Bitmap> {
  checkSize(await jxlSizeOf(file), "jxl");
  const codestream = Buffer.concat(await Promise.all((await jxlCodestreamOf(file)).map((span) => file.readSpan(span))));
  try {
    const first = frameOf(codestream, 0, target);
    if (first.pages === 1 || !mayFadeIn({ ...first.picture, data: flatten(first.picture.data) })) return first;
    const contrast = ({ picture }: typeof first) => contrastOf(flatten(picture.data));
    const frames = FRAME_SHARES.map((share) => frameOf(codestream, Math.round(share * (first.pages - 1)), target));
    const [best] = frames.sort((a, b) => contrast(b) - contrast(a));
    return showsMore(contrast(best), contrast(first)) ? best : first;
  } catch (cause) {
    throw damaged("its JPEG XL data cannot be decoded", cause);
  }
}

function frameOf(codestream: Uint8Array, page: number, target: Target) {
  const stored = vips.Image.jxlloadBuffer(codestream, { page, access: "sequential", fail_on: "error" });
  const steps = [stored];
  const last = () => steps[steps.length - 1];
  try {
    const original = { width: stored.width, height: stored.height };
    const wanted = sizeFor(original, target);
    const [across, down] = (["width", "height"] as const).map((side) =>
      Math.max(1, Math.floor(original[side] / (MARGIN * wanted[side]))),
    );
    // Floats are converted by libvips, and a profile for grey does not fit the RGB that is made of it.
    const hasProfile = stored.getTypeof(PROFILE) !== 0 && stored.bands >= 3 && stored.format !== "float";
    steps.push(stored.colourspace("srgb"));
    steps.push(stored.hasAlpha() ? last().extractBand(0, { n: 4 }) : last().bandjoin(255));
    steps.push(last().shrink(across, down));
    steps.push(last().cast("uchar"));
    return {
      original,
      picture: { width: last().width, height: last().height, data: last().writeToMemory() as Uint8Array },
      icc: hasProfile ? stored.getBlob(PROFILE).slice() : undefined,
      pages: stored.getTypeof("n-pages") === 0 ? 1 : stored.getInt("n-pages"),
    };
  } finally {
    for (const step of steps) step.delete();
  }
}
