import sharp from "sharp";
import { describe, expect, test } from "vitest";
import { apngOf } from "../../../../test/support/picture-files.js";
import { COLOURS, expectCorners, quarters } from "../../../../test/support/quarters.js";
import { packagePath } from "../../../base/files.js";

const faded = (share, ground) =>
  COLOURS.map((colour) => colour.map((level) => Math.round(ground + share * (level - ground))));
const WHOLE = { width: 96, height: 64 };
const frameOf = (colours) => ({
  ...WHOLE,
  colourAt: (x, y) => [...colours[Number(x >= 48) + 2 * Number(y >= 32)], 255].slice(0, 4),
});

async function animation(format, frames) {
  if (format === "apng") return apngOf(frames.map(frameOf));
  const stills = await Promise.all(frames.map((colours) => quarters(colours).png().toBuffer()));
  return sharp(stills, { join: { animated: true } })
    .toFormat(format, { lossless: true, effort: 1 })
    .toBuffer();
}

describe.each(["gif", "webp", "apng"])("an animated %s", (format) => {
  test.each([
    ["from black", [0, 0.1, 0.5, 1], 0],
    ["from white, and out again", [0, 0.5, 1, 0.3, 0], 255],
    ["from a dim frame", [0.2, 0.6, 1], 0],
    ["late", [...Array(20).keys()].map((at) => at / 100).concat(1, 0), 0],
  ])("that fades in %s gives its clearest frame", async (_, shares, ground) => {
    const frames = shares.map((share) => faded(share, ground));
    expect(await expectCorners(await animation(format, frames), COLOURS, 6)).toMatchObject(WHOLE);
  });

  test("that is a slide show keeps its first picture, though the next is bolder", async () => {
    const [first, bold] = [faded(0.6, 128), [0, 255, 255, 0].map((level) => [level, level, level])];
    await expectCorners(await animation(format, [first, bold]), first, 6);
  });

  test("that is dim throughout keeps its first frame", async () => {
    const first = faded(0.4, 0);
    await expectCorners(await animation(format, [first, faded(0.5, 0).toReversed()]), first, 6);
  });
});

test.each(["webp", "apng"])("a %s that fades in from nothing gives its opaque frame", async (format) => {
  const frames = [0, 40, 255].map((alpha) => COLOURS.map((colour) => [...colour, alpha]));
  await expectCorners(await animation(format, frames), COLOURS, 6);
});

test("an APNG's frames are placed, blended and disposed of", async () => {
  const quarter = (at, colour, more) => ({
    ...{ width: 48, height: 32, left: 48 * (at % 2), top: 32 * (at >> 1), colourAt: () => colour },
    ...more,
  });
  const grey = [120, 120, 120];
  const file = apngOf([
    frameOf([grey, grey, grey, grey]),
    quarter(0, [...COLOURS[0], 255]),
    quarter(1, [130, 110, 130, 255], { dispose: 2 }),
    quarter(2, [0, 0, 0, 128], { blend: 1 }),
    quarter(3, [...COLOURS[3], 255]),
  ]);
  await expectCorners(file, [COLOURS[0], grey, [60, 60, 60], COLOURS[3]], 1);
});

test("a JPEG XL that fades in gives a later frame", async () => {
  await expectCorners(packagePath("test/fixtures/quarters-fade-in.jxl"), COLOURS, 2);
});
