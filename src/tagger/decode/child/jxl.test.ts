import { expect, test } from "vitest";
import { failure, scratchFile } from "../../../../test/support/files.js";
import { COLOURS, expectCorners, jxlOf, ORIENTED } from "../../../../test/support/quarters.js";
import { packagePath } from "../../../base/files.js";
import { decodePhoto } from "../decode.js";

function contained(codestream) {
  const start = Buffer.from("0000000c4a584c200d0a870a00000014667479706a786c20000000006a786c20", "hex");
  return Buffer.concat([start, Buffer.from("\0\0\0\0jxlc"), codestream]);
}

test("a JPEG XL is read bare and in a container, by path and as bytes", async () => {
  const bare = await jxlOf(COLOURS);
  for (const source of [bare, contained(bare), scratchFile("wrong.png", bare)]) {
    expect(await expectCorners(source, COLOURS, 4)).toMatchObject({ width: 96, height: 64 });
  }
});

test("its alpha is flattened", async () => {
  const file = await jxlOf(COLOURS.map((colour, at) => [...colour, at > 0 ? 255 : 0]));
  await expectCorners(file, COLOURS.with(0, [255, 255, 255]), 4);
});

test("half of one fails", async () => {
  const file = await jxlOf(COLOURS);
  await expect(decodePhoto(file.subarray(0, file.length / 2), 8)).rejects.toEqual(failure("DAMAGED_IMAGE", "JPEG XL"));
});

test("one that is too large is refused by its header", async () => {
  // From the lowest bit: not small, an 18-bit height less one, and the proportions 3:2.
  const bare = Buffer.alloc(32);
  bare.writeUInt32LE((2 << 1) | (5999 << 3) | (4 << 21), bare.write("ff0a", "hex"));
  for (const source of [bare, contained(bare)]) {
    await expect(decodePhoto(source, 8)).rejects.toEqual(
      failure("IMAGE_TOO_LARGE", "9000 × 6000 is over the limit of 46"),
    );
  }
});

test("one that was made from a turned JPEG, with its Exif in a compressed box, is read upright", async () => {
  const photo = await expectCorners(packagePath("test/fixtures/quarters-from-jpeg.jxl"), ORIENTED[5][1], 6);
  expect(photo).toMatchObject({ width: 64, height: 96 });
});
