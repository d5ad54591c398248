import { colourCodesOf } from "../containers/heif.js";
import { listBoxes } from "../containers/iso-boxes.js";
import { withReader } from "../containers/reader.js";
import type { Rendering, Target } from "../picture.js";
import type { PhotoSource } from "../source.js";
import { contrastOf, mayFadeIn, showsMore } from "./contrast.js";
import { renderFile } from "./still.js";
import { hasFfmpeg } from "./video.js";

const BRAND_AT = 8;
/** The first frame lies near the start, and no more of an animation is copied than this. */
const MAX_COPIED_BYTES = 32e6;
const FRAMES = 3;

/** An animated AVIF holds its first frame as a still, which libvips reads, and all of them as a video's track. */
export async function renderAvif(source: PhotoSource, target: Target): Promise<Rendering> {
  const { input, isAnimated } = await withReader(source, async (file) => {
    const codes = await colourCodesOf(file);
    const isAnimated = (await listBoxes(file)).some(({ type }) => type === "moov");
    if ((await file.read(BRAND_AT, 4)).toString("latin1") !== "avis") return { input: { source, codes }, isAnimated };
    // libvips goes by the first brand, and does not know that of an animation.
    const copy = Buffer.from(await file.read(0, MAX_COPIED_BYTES));
    copy.write("avif", BRAND_AT);
    return { input: { source: copy, codes }, isAnimated };
  });
  if (!isAnimated) return renderFile(input, target);

  const contrast = ({ picture }: Rendering) => contrastOf(picture.data);
  const clearest = async () => {
    const frames = await (await import("./video-frames.js")).renderVideo(source, "mov", target, FRAMES);
    return frames.sort((a, b) => contrast(b) - contrast(a))[0];
  };
  const first = await renderFile(input, target).catch((error) =>
    error.code === "IMAGE_TOO_LARGE" ? Promise.reject(error) : undefined,
  );
  if (!first) return clearest();
  if (!mayFadeIn(first.picture)) return first;
  if (!(await hasFfmpeg())) {
    const note = "only the first frame of this animated AVIF was read, since ffmpeg is not on the PATH";
    return { ...first, warnings: [...first.warnings, note] };
  }
  const best = await clearest().catch(() => first);
  return showsMore(contrast(best), contrast(first)) ? { ...first, picture: best.picture } : first;
}
