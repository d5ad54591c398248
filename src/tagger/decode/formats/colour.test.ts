import { expect, test } from "vitest";
import { largestDifference } from "../../../../test/support/numbers.js";
import { COLOURS, expectCorners, hdrOf, quarters } from "../../../../test/support/quarters.js";
import { convertToSrgb } from "./colour.js";

/** Darker than the knee, so that tone mapping leaves them as they are. */
const MIDTONES = [...COLOURS.slice(0, 3), [118, 118, 118]];

/** sharp writes no colour codes but sRGB's, so they are changed in the file. */
async function avif(image, primaries, transfer) {
  const file = await image.avif({ lossless: true, effort: 0 }).toBuffer();
  const at = file.indexOf("colrnclx") + 8;
  file.writeUInt16BE(transfer, file.writeUInt16BE(primaries, at));
  return file;
}

test.each([
  ["PQ", 16],
  ["HLG", 18],
])("an AVIF in %s and BT.2020 comes out in sRGB", async (_, transfer) => {
  await expectCorners(
    await avif(quarters(MIDTONES.map((colour) => hdrOf(colour, transfer))), 9, transfer),
    MIDTONES,
    5,
  );
});

test("an AVIF in Display P3 agrees with the ICC profile for it", async () => {
  const stored = await quarters().withIccProfile("p3").raw().toBuffer();
  const colours = [0, 95, 96 * 63, 96 * 64 - 1].map((at) => [...stored.subarray(3 * at, 3 * at + 3)]);
  expect(largestDifference(colours.flat(), COLOURS.flat())).toBeGreaterThan(10);
  await expectCorners(await avif(quarters(colours), 12, 13), COLOURS, 2);
});

// BT.2408 puts white at 58% in PQ and 75% in HLG.
test.each([
  [16, 148],
  [18, 191],
])("with transfer %d, white is bright and highlights stay in order above it", (transfer, white) => {
  const ramp = Uint8Array.from({ length: 1024 }, (_, i) => i >> 2);
  convertToSrgb(ramp, { primaries: 9, transfer });
  const greys = [...ramp.filter((_, i) => i % 4 === 1)];
  expect(greys).toEqual(greys.toSorted((a, b) => a - b));
  expect(greys[0]).toBe(0);
  expect(greys[white]).toBeGreaterThan(225);
  expect(greys[white + 20]).toBeGreaterThan(greys[white] + 4);
});
