import type { ColourCodes } from "../picture.js";

export const [BT_2020, DISPLAY_P3] = [9, 12];
export const [PQ, HLG] = [16, 18];

/** Linear light to linear sRGB, row-major. All three have the white D65. */
const TO_SRGB: Record<number, number[]> = {
  [BT_2020]: [1.6605, -0.5876, -0.0728, -0.1246, 1.1329, -0.0083, -0.0182, -0.1006, 1.1187],
  [DISPLAY_P3]: [1.2249, -0.2249, 0, -0.0421, 1.0421, 0, -0.0196, -0.0786, 1.0983],
};
const SAME_PRIMARIES = [1, 0, 0, 0, 1, 0, 0, 0, 1];
/** ITU-R BT.2408: the brightness of white paper in an HDR picture. */
const WHITE_NITS = 203;
/** HDR light up to this share of white is kept as it is; all above it is pressed into what remains. */
const KNEE = 0.6;

export function isHdr(codes: ColourCodes | undefined): boolean {
  return codes?.transfer === PQ || codes?.transfer === HLG;
}

/** Converts RGBA pixels in place. Those already in sRGB, or in a space that is not known, are left alone. */
export function convertToSrgb(rgba: Uint8Array, codes: ColourCodes): void {
  const hdr = isHdr(codes);
  if (!hdr && !TO_SRGB[codes.primaries]) return;
  const matrix = TO_SRGB[codes.primaries] ?? SAME_PRIMARIES;
  const linear = Float64Array.from({ length: 256 }, (_, level) => lightOf(level / 255, codes.transfer));
  const light = new Float64Array(3);
  for (let i = 0; i < rgba.length; i += 4) {
    const [r, g, b] = [linear[rgba[i]], linear[rgba[i + 1]], linear[rgba[i + 2]]];
    // BT.2100: HLG holds the scene's light, which a display of 1,000 nits shows with a gamma of 1.2 on luminance.
    let gain = codes.transfer === HLG ? (1000 / WHITE_NITS) * (0.2627 * r + 0.678 * g + 0.0593 * b) ** 0.2 : 1;
    for (let c = 0; c < 3; c++) light[c] = matrix[3 * c] * r + matrix[3 * c + 1] * g + matrix[3 * c + 2] * b;
    // One gain for the three channels keeps the hue of a highlight.
    const peak = gain * Math.max(light[0], light[1], light[2]);
    if (hdr && peak > KNEE) gain *= (1 - (1 - KNEE) ** 2 / (peak + 1 - 2 * KNEE)) / peak;
    for (let c = 0; c < 3; c++) rgba[i + c] = 255 * srgbOf(Math.max(0, Math.min(1, gain * light[c]))) + 0.5;
  }
}

/** The inverses of BT.2100's two curves; any other is taken for sRGB's, as displays take it. */
function lightOf(signal: number, transfer: number): number {
  if (transfer === PQ) {
    const root = signal ** (1 / 78.84375);
    return (
      (10_000 / WHITE_NITS) * (Math.max(0, root - 0.8359375) / (18.8515625 - 18.6875 * root)) ** (1 / 0.1593017578)
    );
  }
  if (transfer === HLG) {
    return signal <= 0.5 ? signal ** 2 / 3 : (Math.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12;
  }
  return signal <= 0.04045 ? signal / 12.92 : ((signal + 0.055) / 1.055) ** 2.4;
}

export function srgbOf(light: number): number {
  return light <= 0.0031308 ? 12.92 * light : 1.055 * light ** (1 / 2.4) - 0.055;
}
