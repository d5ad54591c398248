import { deflateSync } from "node:zlib";
import { expect, test } from "vitest";
import { failure, scratchFile } from "../../../../test/support/files.js";
import { bitmapOf, pngOf, tiffOf } from "../../../../test/support/picture-files.js";
import { COLOURS, expectCorners, quarters } from "../../../../test/support/quarters.js";
import { packagePath } from "../../../base/files.js";
import { decodePhoto, renderPhoto } from "../decode.js";

// These hold next to no data, so a decoder that was started would call them damaged.
const png = (width, height, options) => pngOf(width, height, [["IDAT", deflateSync(Buffer.alloc(9))]], options);
const tiff = (width, height, fields, Type = Uint8Array) =>
  tiffOf(new Type(fields[338] ? 4 : 3), 1, 1, { 256: [width], 257: [height], 259: [8], ...fields });
const progressive = await quarters().jpeg({ progressive: true, chromaSubsampling: "4:4:4" }).toBuffer();
for (const offset of [5, 7]) progressive.writeUInt16BE(12_000, progressive.indexOf("ffc2", 0, "hex") + offset);

test.each([
  ["5000000 × 40 in rows so long", png(5_000_000, 40, { bits: 16 })],
  ["10000 × 10000 as an interlaced PNG", png(10_000, 10_000, { bits: 16, isInterlaced: true })],
  ["12000 × 12000 as a progressive JPEG", progressive],
  ["40000 × 8192 in tiles so large", tiff(40_000, 8192, { 322: [4096], 323: [4096] })],
  ["20000 × 20000 in strips so large", tiff(20_000, 20_000, { 284: [2], 273: [1024, 1024, 1024], 279: [1, 1, 1] })],
  ["10000 × 10000 with extra channels", tiff(10_000, 10_000, { 338: [0] }, Float32Array)],
])("%s is refused from its header", async (what, file) => {
  const refusal = failure("IMAGE_TOO_LARGE", `${what} would take over the limit of 640 MB of memory`);
  await expect(decodePhoto(scratchFile("a.jpg", file), 224)).rejects.toEqual(refusal);
  await expect(renderPhoto(file, 1600)).rejects.toEqual(refusal);
});

test("a decoder that outgrows the limit is stopped, and the next photo is read", async () => {
  // The pixels alone are just within it.
  await expect(decodePhoto(bitmapOf(12_000, 12_400), 8)).rejects.toEqual(
    failure("IMAGE_TOO_LARGE", "this BMP would take over the limit of 640 MB"),
  );
  expect(await decodePhoto(bitmapOf(40, 30), 8)).toMatchObject({ width: 40 });
});

test("a JPEG XL of 45 megapixels is read within that limit", async () => {
  const photo = await expectCorners(packagePath("test/fixtures/quarters-45mp.jxl"), COLOURS, 2);
  expect(photo).toMatchObject({ width: 8256, height: 5504 });
});

test("a TIFF whose one compressed strip is over 50 MB is read", async () => {
  const [width, height] = [9000, 6400];
  const strip = deflateSync(Buffer.alloc(width * height, 60).fill(200, (width * height) / 2), { level: 0 });
  const head = tiffOf(new Uint8Array(1), 1, 1, { 256: [width], 257: [height], 259: [8], 279: [strip.length] });
  const greys = [60, 60, 200, 200].map((level) => [level, level, level]);
  await expectCorners(Buffer.concat([head.subarray(0, -1), strip]), greys, 1);
});
