import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import sharp from "sharp";
import { expect } from "vitest";
import { decodePhoto } from "../../src/tagger/decode/decode.js";

export const COLOURS = [
  [190, 60, 70],
  [70, 150, 80],
  [60, 90, 160],
  [220, 200, 90],
];

/** Each Exif orientation with the colour that is shown in each corner, from the Exif standard's figure. */
export const ORIENTED = ["0123", "1032", "3210", "2301", "0213", "2031", "3120", "1302"].map((order, at) => [
  at + 1,
  [...order].map((quarter) => COLOURS[quarter]),
]);

export function picture(width, height, colourAt) {
  const pixels = Array.from({ length: width * height }, (_, i) => colourAt(i % width, Math.floor(i / width)));
  return sharp(Buffer.from(pixels.flat()), { raw: { width, height, channels: pixels[0].length } });
}

/** Four colours, in reading order. */
export function quarters(colours = COLOURS, width = 96, height = 64) {
  return picture(width, height, (x, y) => colours[Number(x >= width / 2) + 2 * Number(y >= height / 2)]);
}

/** The quarters as a bare JPEG XL codestream. */
export async function jxlOf(colours, width = 96, height = 64) {
  const { default: encode, init } = await import("@jsquash/jxl/encode.js");
  await init({
    wasmBinary: readFileSync(createRequire(import.meta.url).resolve("@jsquash/jxl/codec/enc/jxl_enc.wasm")),
  });
  const data = await quarters(colours, width, height).ensureAlpha().raw().toBuffer();
  return Buffer.from(await encode({ width, height, data }, { quality: 95, effort: 3 }));
}

export async function expectCorners(source, colours, tolerance, size = 8) {
  const photo = await decodePhoto(source, size);
  const places = [0, size - 1, size * (size - 1), size * size - 1];
  const corners = places.flatMap((at) => [...photo.pixels.data.subarray(3 * at, 3 * at + 3)]);
  const errors = colours.flat().map((value, i) => Math.abs(value - corners[i]));
  expect(Math.max(...errors), `corners ${corners}`).toBeLessThanOrEqual(tolerance);
  expect(photo).toMatchObject({ blank: false, warnings: [] });
  return photo;
}

/** The signals, from 0 to 255, that BT.2100 and BT.2087 give an sRGB colour whose white is at 203 nits. */
export function hdrOf(colour, transfer) {
  const linear = colour.map((level) => (level <= 10 ? level / 3294.6 : ((level / 255 + 0.055) / 1.055) ** 2.4));
  const nits = [
    [0.6274, 0.3293, 0.0433],
    [0.0691, 0.9195, 0.0114],
    [0.0164, 0.088, 0.8956],
  ].map((row) => 203 * row.reduce((sum, weight, c) => sum + weight * linear[c], 0));
  const luminance = (0.2627 * nits[0] + 0.678 * nits[1] + 0.0593 * nits[2]) / 1000;
  return nits.map((light) => {
    const power = (light / 10_000) ** (2610 / 16384);
    const scene = (light / 1000) * luminance ** (-0.2 / 1.2);
    const hlg = scene <= 1 / 12 ? Math.sqrt(3 * scene) : 0.17883277 * Math.log(12 * scene - 0.28466892) + 0.55991073;
    const pq = ((3424 / 4096 + (2413 / 128) * power) / (1 + (2392 / 128) * power)) ** (2523 / 32);
    return Math.round(255 * (transfer === 16 ? pq : hlg));
  });
}
