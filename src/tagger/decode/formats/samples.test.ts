import sharp from "sharp";
import { describe, expect, test } from "vitest";
import { failure } from "../../../../test/support/files.js";
import { distance, tiffOf } from "../../../../test/support/picture-files.js";
import { packagePath } from "../../../base/files.js";
import { decodePhoto } from "../decode.js";

const [WIDTH, HEIGHT] = [80, 60];
const bus = () => sharp(packagePath("examples/bus.jpg")).resize(WIDTH, HEIGHT).normalise();
const SPACES = { grey: ["b-w", 1], RGB: ["srgb", 2], CMYK: ["cmyk", 5] };
const levels = {};
for (const [name, [space]] of Object.entries(SPACES))
  levels[name] = Uint8Array.from(await bus().toColourspace(space).raw().toBuffer());

const tiff = (space, samples, fields, options) =>
  tiffOf(samples, WIDTH, HEIGHT, { 262: [SPACES[space][1]], ...fields }, options);
const shown = async (file) => (await decodePhoto(file, 32)).pixels.data;
/** Against the same levels in a plain 8-bit file. */
const errorOf = async (space, file) => distance(await shown(file), await shown(tiff(space, levels[space])));

/** With more channels, each 0 in the top half and 255 below. */
function withMasks(space, count) {
  const channels = levels[space].length / (WIDTH * HEIGHT);
  return Array.from({ length: WIDTH * HEIGHT }, (_, i) => [
    ...levels[space].subarray(i * channels, (i + 1) * channels),
    ...Array(count).fill(i < (WIDTH * HEIGHT) / 2 ? 0 : 255),
  ]).flat();
}

describe.each(Object.keys(SPACES))("in %s, an extra channel that is not alpha", (space) => {
  test.each([
    ["8 bits", 1, Uint8Array, 1],
    ["16 bits", 1, Uint16Array, 257],
    ["floats", 1, Float32Array, 1 / 255],
    ["three of them", 3, Uint8Array, 1],
  ])("hides nothing: %s", async (_, count, Type, scale) => {
    const samples = Type.from(withMasks(space, count), (level) => level * scale);
    expect(await errorOf(space, tiff(space, samples, { 338: Array(count).fill(0) }))).toBeLessThan(2);
  });

  test("leaves a real alpha beside it at work", async () => {
    const pixels = await shown(tiff(space, Uint8Array.from(withMasks(space, 2)), { 338: [0, 2] }));
    expect(Math.min(...pixels.subarray(0, 1200))).toBeGreaterThan(250);
    const plain = await shown(tiff(space, levels[space]));
    expect(distance(pixels.subarray(1800), plain.subarray(1800))).toBeLessThan(2);
  });
});

test("a turned BigTIFF with an extra channel is read upright", async () => {
  const file = tiff("RGB", Uint8Array.from(withMasks("RGB", 1)), { 274: [6], 338: [0] }, { isBig: true });
  const { pixels, ...photo } = await decodePhoto(file, 32);
  expect(photo).toMatchObject({ width: HEIGHT, height: WIDTH });
  expect(distance(pixels.data, await shown(tiff("RGB", levels.RGB, { 274: [6] })))).toBeLessThan(2);
});

describe.each(["grey", "RGB"])("in %s, the range is found for", (space) => {
  test.each([
    ["floats from 0 to 1", Float32Array, (level) => level / 255],
    ["floats up to 65,535", Float32Array, (level) => level * 257],
    ["floats from -1 to 1", Float32Array, (level) => level / 127.5 - 1],
    ["tiny floats", Float32Array, (level) => level * 1e-9],
    ["floats far from 0", Float32Array, (level) => 280 + level / 10],
    ["floats with holes and a fill", Float32Array, (level, i) => [Number.NaN, -9999][i % 200] ?? level / 255],
    ["32 bits", Uint32Array, (level) => level * 0x1010101],
    ["20 bits in 32", Uint32Array, (level) => level * 4096],
    ["12 bits in 16", Uint16Array, (level) => level * 16],
    ["signed 8 bits", Int8Array, (level) => level - 128],
    ["signed 16 bits", Int16Array, (level) => level * 257 - 32_768],
    ["signed 16 bits above 0", Int16Array, (level) => level * 128],
    ["signed 32 bits", Int32Array, (level) => (level - 128) * 1000],
  ])("%s", async (_, Type, sampleOf) => {
    expect(await errorOf(space, tiff(space, Type.from(levels[space], sampleOf)))).toBeLessThan(4);
  });

  test("linear light, with a sun far above white", async () => {
    const linear = Float32Array.from(levels[space], (level, i) => (i < 12 ? 5000 : 7 * (level / 255) ** 2.2));
    // Light has no white of its own, so the exposure may differ a little. Shown without a curve, it is off by 50.
    expect(await errorOf(space, tiff(space, linear))).toBeLessThan({ grey: 8, RGB: 4 }[space]);
  });
});

test("floats in which 0 is white are inverted", async () => {
  const negative = Float32Array.from(levels.grey, (level) => 1 - level / 255);
  expect(await errorOf("grey", tiff("grey", negative, { 262: [0] }))).toBeLessThan(4);
});

test("floats that are all alike, or no numbers, are blank", async () => {
  for (const value of [0.5, Number.NaN])
    expect(await decodePhoto(tiff("grey", new Float32Array(WIDTH * HEIGHT).fill(value)), 32)).toMatchObject({
      blank: true,
    });
});

test("64-bit samples are refused by name", async () => {
  await expect(shown(tiff("grey", Float64Array.from(levels.grey)))).rejects.toEqual(
    failure("UNSUPPORTED_FORMAT", "64 bits a sample"),
  );
});
