import sharp from "sharp";
import { describe, expect, test } from "vitest";
import { failure } from "../../../../test/support/files.js";
import { distance, tiffOf, withoutAdobeMarker } from "../../../../test/support/picture-files.js";
import { packagePath } from "../../../base/files.js";
import { decodePhoto } from "../decode.js";

const [WIDTH, HEIGHT] = [160, 120];
const asTiff = (inks) => tiffOf(Uint8Array.from(inks), WIDTH, HEIGHT, { 262: [5] });
const shown = async (file) => (await decodePhoto(file, 32)).pixels.data;
const inverted = (inks) => inks.map((level) => 255 - level);

/** A JPEG that holds these very samples, and nothing that says what they are. libvips inverts as it saves. */
async function unmarked(stored) {
  const image = sharp(asTiff(inverted(stored)))
    .pipelineColourspace("cmyk")
    .toColourspace("cmyk");
  return withoutAdobeMarker(await image.jpeg({ quality: 92, chromaSubsampling: "4:4:4" }).toBuffer());
}

/** Adobe's Technical Note 5116: the inverses of C, M and Y are coded as R, G and B would be. */
function ycckOf(cmyk) {
  const ycck = Uint8ClampedArray.from(cmyk);
  for (let i = 0; i < cmyk.length; i += 4) {
    const [r, g, b] = inverted(cmyk.subarray(i, i + 3));
    const y = 0.299 * r + 0.587 * g + 0.114 * b;
    ycck.set([y, 128 + (b - y) / 1.772, 128 + (r - y) / 1.402], i);
  }
  return ycck;
}

describe.each(["beach", "pizza"])("with no Adobe marker, the %s is read", async (name) => {
  const photo = () => sharp(packagePath(`examples/${name}.jpg`)).resize(WIDTH, HEIGHT);
  const separations = {
    "a profile": await photo().toColourspace("cmyk").raw().toBuffer(),
    "no black": inverted(await photo().ensureAlpha().raw().toBuffer()),
  };

  describe.each(Object.entries(separations))("separated with %s", (_, inks) => {
    test.each([
      ["CMYK", inks],
      ["inverted CMYK", inverted(inks)],
      ["YCCK", ycckOf(inks)],
      ["inverted YCCK", ycckOf(inverted(inks))],
    ])("as %s", async (_, stored) => {
      expect(distance(await shown(await unmarked(stored)), await shown(asTiff(inks)))).toBeLessThan(3);
    });
  });
});

test("inks that could be either way round are refused, with the cause", async () => {
  const middling = new Uint8Array(4 * WIDTH * HEIGHT).map((_, i) => 80 + (Math.floor(i / 4) % WIDTH) / 2);
  await expect(shown(await unmarked(middling))).rejects.toEqual(failure("UNSUPPORTED_FORMAT", "no Adobe marker"));
});
