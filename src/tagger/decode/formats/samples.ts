import type { Metadata, Sharp } from "sharp";
import { FIELD } from "../containers/tiff.js";
import { unsupported } from "../limits.js";
import { type Picture, type Size, type Target, validOrientation } from "../picture.js";
import { type Curve, curveFor } from "./levels.js";
import { renderBitmap } from "./render.js";
import { type FailOn, type Input, load } from "./vips.js";

/** By libvips' names for the types of sample: the array that holds them, and the value that usually means white. */
export const DEPTHS = {
  uchar: [Uint8Array, 255],
  char: [Int8Array, 127],
  ushort: [Uint16Array, 65_535],
  short: [Int16Array, 32_767],
  uint: [Uint32Array, 2 ** 32 - 1],
  int: [Int32Array, 2 ** 31 - 1],
  float: [Float32Array, 1],
} as const;
export type Depth = keyof typeof DEPTHS;

/** The colour channels of the spaces whose samples libvips passes on as they are stored. */
const COLOURS_IN: Record<string, number> = { "b-w": 1, grey16: 1, srgb: 3, rgb16: 3, scrgb: 3, cmyk: 4 };
const WHITE_IS_ZERO = 0;
/** Pixels are picked, not averaged, so that one that is not a number spoils no other. The last resize averages them. */
const PICKED_SIDE = 1344;
/** An odd step, which meets every channel, between the samples that the range is found from. */
const SUBSAMPLE_STEP = 17;

const isPlain = ({ depth }: Metadata) => depth === "uchar" || depth === "ushort";

/** Whether libvips would show a TIFF wrongly. It takes any extra channel for alpha, and any sample for 8 or 16 bits. */
export function hasOddSamples({ directory }: Input, header: Metadata): boolean {
  if (!directory || !(header.space in COLOURS_IN)) return false;
  return !isPlain(header) || directory.extraSamples.includes(0) || header.channels > COLOURS_IN[header.space] + 1;
}

/** libvips multiplies the colours by the last channel before it shrinks them, so such a picture is read unshrunk. */
export function hasExtraChannels(header: Metadata): boolean {
  return header.channels > COLOURS_IN[header.space];
}

/** Reads a picture's samples as numbers, and chooses their channels and, if `findsRange`, their range. */
export async function renderSamples(
  input: Input,
  header: Metadata,
  target: Target,
  failOn: FailOn,
  findsRange = !isPlain(header),
): Promise<Picture> {
  const [depth, colours] = [header.depth as Depth, COLOURS_IN[header.space]];
  if (!(depth in DEPTHS)) throw unsupported(`TIFF with ${depth} samples`);
  const [ArrayOf, white] = DEPTHS[depth];
  const side = (name: keyof Size) => Math.min(header[name], Math.max(PICKED_SIDE, target[name]));
  const size = { width: side("width"), height: side("height") };

  const image = asStored(load(input, failOn, { ignoreIcc: true }), header);
  if (!hasExtraChannels(header)) image.resize({ ...size, fit: "fill", kernel: "nearest" });
  const { data, info } = await image.raw({ depth }).toBuffer({ resolveWithObject: true });
  const samples = new ArrayOf(data.buffer as ArrayBuffer, data.byteOffset, data.length / ArrayOf.BYTES_PER_ELEMENT);
  const offsets = Uint32Array.from({ length: size.width * size.height }, (_, i) => {
    const row = Math.floor(((Math.floor(i / size.width) + 0.5) * info.height) / size.height);
    return info.channels * (row * info.width + Math.floor((((i % size.width) + 0.5) * info.width) / size.width));
  });
  const subsample = (first: number, count: number) => {
    const step = offsets.length > 1e5 ? SUBSAMPLE_STEP : 1;
    const length = Math.ceil((offsets.length * count) / step);
    return Float32Array.from(
      { length },
      (_, i) => samples[offsets[Math.floor((i * step) / count)] + first + ((i * step) % count)],
    );
  };

  const plain: Curve = (sample) => Math.min(1, Math.max(0, sample / white)) || 0;
  const found = findsRange ? curveFor(subsample(0, colours), white) : { curve: plain, isAsStored: true };
  // Ink has no brightness to adjust, and a profile for grey does not fit the RGB that is made of it.
  const icc = found.isAsStored && colours > 1 ? header.icc : undefined;
  const curve = icc || (colours === 4 && found.isAsStored) ? plain : found.curve;
  // libvips inverts only unsigned samples.
  const isNegative = input.directory?.fields.get(FIELD.photometric) === WHITE_IS_ZERO && !depth.startsWith("u");
  const extras = input.directory?.extraSamples ?? [];
  const alpha = extras.length > 0 ? extras.findIndex((kind) => kind > 0) : header.channels === colours + 1 ? 0 : -1;
  const opaque =
    alpha >= 0 && findsRange ? subsample(colours + alpha, 1).reduce((a, b) => Math.max(a, b || 0), 0) : white;

  const pixels = new Uint16Array(4 * offsets.length);
  for (let i = 0; i < offsets.length; i++) {
    const cover = alpha < 0 ? 1 : Math.min(1, Math.max(0, samples[offsets[i] + colours + alpha] / opaque)) || 0;
    for (let c = 0; c < 4; c++) {
      const level = c === 3 && colours < 4 ? cover : curve(samples[offsets[i] + (c % colours)]);
      // Where inks are transparent, the paper shows.
      pixels[4 * i + c] = 65_535 * (colours === 4 ? level * cover : isNegative && c < 3 ? 1 - level : level) + 0.5;
    }
  }
  const picture = { ...size, data: pixels, isCmyk: colours === 4 };
  const orientation = input.options?.autoOrient === false ? 1 : validOrientation(header.orientation);
  return (await renderBitmap({ original: header, picture, orientation, icc }, target)).picture;
}

/** Keeps sharp from converting the samples. */
function asStored(image: Sharp, { space }: Metadata): Sharp {
  if (space === "cmyk") return image.pipelineColourspace(space).toColourspace(space);
  if (COLOURS_IN[space] === 3) return image.toColourspace(space);
  // Of grey, sharp keeps one channel and casts it. Joining a spare one is the only step that renames a space.
  return image.joinChannel(Buffer.alloc(1), { raw: { width: 1, height: 1, channels: 1 } }).toColourspace("multiband");
}
