import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { packagePath } from "../../src/core/files.js";
import { decodePhoto } from "../../src/image/decode.js";
import { failure } from "../support/files.js";

const pathOf = (file) => packagePath(`../shared/data/formats/${file}`);
const files = readFileSync(pathOf("INDEX.tsv"), "utf8")
  .match(/^[^\t\n]+/gm)
  .slice(1);

const REFUSED = [
  [/\.heic$/, "UNSUPPORTED_FORMAT", "HEIC is not"],
  [/\.(dng|CR3|raf|KDC)$/, "UNSUPPORTED_FORMAT", "RAW is not"],
  [/\.jxl$/, "UNSUPPORTED_FORMAT", "JPEG XL is not"],
  [/\.bmp$/, "UNSUPPORTED_FORMAT", "BMP is not"],
  [/\.xmp$/, "UNSUPPORTED_FORMAT", "not a picture"],
  [/truncated/, "DAMAGED_IMAGE", "of the picture is missing"],
];

/** The upright size, and the mean colours of the four quarters, of decodes that were looked at on a contact sheet. */
const PICTURES = {
  "orientation/Landscape_1.jpg": [1800, 1200, "8aa7cb 5d6c7e 515f67 515c68"],
  "jpeg/Channel_digital_image_CMYK_color.jpg": [500, 333, "70716c 696b68 718062 8f918a"],
  "jpeg/aurora.jpg": [2560, 868, "02424b 013444 0f5965 114e58"],
  "jpeg/Iceland-P3.jpg": [600, 400, "765761 906a60 322625 6e3e24"],
  "jpeg/this-is-a-jpeg.png": [240, 180, "544333 4d6d6f c4ac96 b2957f"],
  "jpeg/ultra-hdr.jpg": [3840, 2160, "3f3f44 3e3c3f 908e8b 827d77"],
  "jpeg/DSCN0010.jpg": [640, 480, "b4a565 a99753 817040 83673d"],
  "damaged/broken.jpg": [705, 725, "e7bdd9 f7f2f0 e4c2d0 d3c5cb"],
  "other/sample.tif": [290, 442, "80756f 85796d 7f756f 817566"],
  "other/sample.png": [290, 442, "80756f 85796d 7f756f 817566"],
  "other/embedgravitybird.png": [576, 384, "858173 686455 989185 827a70"],
  "other/Issue 151.tif": [1280, 964, "696969 828282 646464 848484"],
  "other/image-in-alpha.png": [928, 169, "d6d6d6 cfcfcf cccccc d4d4d4"],
  "other/Crémieux11.tiff": [199, 47, "d6d6d6 dedede e2e2e2 e1e1e1"],
  "other/Alpha Lossy (1).webp": [400, 301, "e3a77b e8dcd1 c59e6f dcc9ad"],
  "other/bee_animated.gif": [200, 133, "93a09d 8f979c 8d9491 7f8685"],
  "avif-jxl/fox.profile0.8bpc.yuv420.avif": [1204, 800, "374249 3a3a39 2f393c 2f2d29"],
  "avif-jxl/10bit-HDR-P3-nclx.avif": [3681, 5594, "6a8188 71878d 4e4e3e 535342"],
  "keywords/IMG_5910.jpg": [1394, 930, "437a4f 56785c 2c6744 3e7056"],
  "keywords/Chars.jpg": [1920, 1080, "f7f7f7 f6f6f6 f5f5f5 f3f3f3"],
  "keywords/digikam.jpg": [500, 375, "9f907d ada8a0 8b7f72 928d84"],
  "keywords/keywords.jpg": [500, 500, "987a9f 9767ac 9950b8 7f597c"],
  "keywords/iptc-2021.jpg": [2000, 1000, "4c85b8 dde7f0 8fb2b6 e4eceb"],
  "keywords/photo.6.embedded_sidecar.jpg": [840, 700, "6d6d6d 575757 282828 1c1c1c"],
};

test.each(files)("%s", async (file) => {
  const [, code, message] = REFUSED.find(([name]) => name.test(file)) ?? [];
  for (const source of [pathOf(file), readFileSync(pathOf(file))]) {
    if (code) {
      await expect(decodePhoto(source, 32)).rejects.toEqual(failure(code, message));
      continue;
    }
    const [width, height, quarters] = PICTURES[file.replace(/Landscape_\d/, "Landscape_1")];
    const { pixels, ...photo } = await decodePhoto(source, 32);
    const warnings = file.startsWith("damaged/") ? [expect.stringContaining("damaged")] : [];
    expect(photo).toEqual({ width, height, blank: false, warnings });
    const errors = [...Buffer.from(quarters.replaceAll(" ", ""), "hex")];
    for (const [i, value] of pixels.data.entries()) {
      const quarter = Number(i % 96 >= 48) + 2 * Number(i >= 96 * 16);
      errors[3 * quarter + (i % 3)] -= value / 256;
    }
    expect(Math.max(...errors.map(Math.abs))).toBeLessThan(3);
  }
});
