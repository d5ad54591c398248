import { readFileSync } from "node:fs";
import { afterAll, expect, test } from "vitest";
import { packagePath } from "../src/base/files.js";
import { bitmapOf, tiffOf, words } from "./support/picture-files.js";
import { flatPicture } from "./support/pictures.js";
import { tinyServer } from "./support/server.js";

const server = await tinyServer({ limits: { uploadBytes: 1e6, uploadPixels: 1e4, queue: 2 } });
afterAll(() => server.close());

const box = (type, ...parts) => {
  const content = Buffer.concat(parts.map((part) => Buffer.from(part)));
  return Buffer.concat([words(8 + content.length), Buffer.from(type), content]);
};
const extents = box("ipco", box("ispe", words(0, 64, 64)), box("ispe", words(0, 200, 100)));
const saved = (format) =>
  flatPicture(200, 100)
    .toFormat(format, format === "avif" ? { effort: 0 } : {})
    .toBuffer();

test.each([
  ...["jpeg", "png", "webp", "tiff", "gif", "avif"].map((format) => [format, saved(format), "200 × 100"]),
  ["BMP", bitmapOf(200, 100), "200 × 100"],
  ["JPEG XL", readFileSync(packagePath("test/fixtures/quarters-45mp.jxl")), "8256 × 5504"],
  ["HEIC", Buffer.concat([box("ftyp", "heic", words(0)), box("meta", words(0), box("iprp", extents))]), "200 × 100"],
  ["DNG", tiffOf(new Uint8Array(1), 1, 1, { 50706: [0x401], 50720: [200, 100] }), "200 × 100"],
])("the limit on an upload's pixels holds for %s", async (_, file, size) => {
  for (const route of ["tag", "preview"]) {
    expect(await server.send("POST", `/api/${route}`, await file)).toMatchObject({
      status: 413,
      body: { error: { message: `${size} is over the limit of 0.01 megapixels for an upload` } },
    });
  }
});
