export interface Size {
  width: number;
  height: number;
}

export interface Picture extends Size {
  /** [height, width, channels]: RGB or RGBA. */
  data: Uint8Array;
}

/** The size wanted of a photo: `fill` squashes it to that size, and `inside` keeps its proportions. */
export interface Target extends Size {
  fit: "fill" | "inside";
  kernel?: "linear";
}

/** A photo or a video's frame at the size wanted: upright, RGB and sRGB. */
export interface Rendering {
  /** Upright too. */
  original: Size;
  picture: Picture;
  warnings: string[];
}

/** A colour space as HEIC, AVIF and videos name it, by the numbers of ITU-T H.273. */
export interface ColourCodes {
  primaries: number;
  transfer: number;
}

export function sizeFor({ width, height }: Size, target: Target): Size {
  if (target.fit === "fill") return { width: target.width, height: target.height };
  const scale = Math.min(target.width / width, target.height / height);
  return { width: Math.max(1, Math.round(width * scale)), height: Math.max(1, Math.round(height * scale)) };
}

/** Whether a preview can stand for its original: it need not be enlarged, and it is neither cropped nor padded. */
export function canStandFor(preview: Size, original: Size, target: Target): boolean {
  const wanted = sizeFor(preview, target);
  const stretch = (preview.width * original.height) / (preview.height * original.width);
  return preview.width >= wanted.width && preview.height >= wanted.height && Math.abs(stretch - 1) <= 0.02;
}

/** Whether an RGB picture is one flat colour. */
export function isBlank({ data }: Picture): boolean {
  return data.every((value, i) => Math.abs(value - data[i % 3]) <= 2);
}

export function uprightSize({ width, height }: Size, orientation: number): Size {
  return orientation > 4 ? { width: height, height: width } : { width, height };
}

/** Shows an RGB picture as an Exif orientation, from 1 to 8, says to. */
export function orient(picture: Picture, orientation: number): Picture {
  if (orientation === 1) return picture;
  const { width, height } = uprightSize(picture, orientation);
  const [fromRight, fromBottom] = [[2, 3, 7, 8].includes(orientation), [3, 4, 6, 7].includes(orientation)];
  const data = new Uint8Array(picture.data.length);
  for (let y = 0, to = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      const [across, down] = orientation > 4 ? [y, x] : [x, y];
      const row = fromBottom ? picture.height - 1 - down : down;
      const from = 3 * (row * picture.width + (fromRight ? picture.width - 1 - across : across));
      for (let c = 0; c < 3; c++) data[to++] = picture.data[from + c];
    }
  }
  return { width, height, data };
}

/** Files hold 0 and other values that the standard does not define. */
export function validOrientation(value: unknown): number {
  return [2, 3, 4, 5, 6, 7, 8].find((orientation) => orientation === value) ?? 1;
}

/** RGBA to RGB, on white unless what is visible is itself nearly white. */
export function flatten(rgba: Uint8Array): Uint8Array {
  let [light, coverage] = [0, 0];
  for (let i = 0; i < rgba.length; i += 4) {
    light += (rgba[i] + rgba[i + 1] + rgba[i + 2]) * rgba[i + 3];
    coverage += 3 * rgba[i + 3];
  }
  const background = light > 215 * coverage ? 32 : 255;
  const rgb = new Uint8Array((rgba.length / 4) * 3);
  for (let from = 0, to = 0; from < rgba.length; from += 4) {
    const alpha = rgba[from + 3] / 255;
    for (let c = 0; c < 3; c++) rgb[to++] = background + (rgba[from + c] - background) * alpha + 0.5;
  }
  return rgb;
}
