import sharp from "sharp";
import { expect, test } from "vitest";
import { packagePath } from "../../base/files.js";
import { gaussians, seededRandom } from "../../base/math/random.js";
import { requestOf } from "../request.js";
import { tagMedia } from "../tag-media.js";
import { encodePhoto } from "./media.js";

const [WIDTH, HEIGHT] = [448, 336];
const noise = gaussians(seededRandom(1), WIDTH * HEIGHT, 1);
const from = (x, y, left = WIDTH / 2, top = HEIGHT / 2) => Math.hypot(x - left, y - top);

function drawn(levelAt) {
  const levels = new Uint8ClampedArray(3 * WIDTH * HEIGHT).map((_, i) => {
    const at = Math.floor(i / 3);
    return levelAt(at % WIDTH, Math.floor(at / WIDTH), noise[at], i % 3);
  });
  return sharp(levels, { raw: { width: WIDTH, height: HEIGHT, channels: 3 } }).jpeg({ quality: 90 });
}
const bus = () => sharp(packagePath("examples/bus.jpg"));

const encoder = { id: "any", size: 224, encode: async () => new Uint8Array(1) };
const engine = { tag: async () => ({ tags: [{ id: "night" }], chosen: [], locations: [] }) };
const tag = (media, select) => tagMedia(engine, media, undefined, requestOf({ select }));

test.each([
  ["a lens cap", drawn((_x, _y, grain) => 6 + 4 * grain), "noise or smooth shading"],
  ["one with a hot pixel", drawn((x, y, grain) => (x === 99 && y === 77 ? 255 : 6 + grain)), "noise or smooth shading"],
  ["static", drawn((_x, _y, grain) => 128 + 40 * grain), "noise or smooth shading"],
  ["a glow", drawn((x, y) => 255 * Math.exp(-((from(x, y) / 80) ** 2))), "noise or smooth shading"],
  ["a radial gradient", drawn((x, y) => 255 - 1.3 * from(x, y)), "noise or smooth shading"],
  [
    "a light leak",
    drawn((x, y, grain, c) => [255, 120, 30][c] * Math.exp(-((from(x, y, 0, 0) / 250) ** 2)) + 3 * grain),
    "noise or smooth shading",
  ],
  ["one colour", drawn(() => 90), "one flat colour"],
  ["an icon", bus().resize(16, 12).png(), "only 16 × 12 pixels"],
  ["a sliver", bus().resize(900, 6).png(), "only 900 × 6 pixels"],
])("%s gets no tags, and the reason", async (_, picture, reason) => {
  const media = await encodePhoto(encoder, await picture.toBuffer());
  const warnings = [expect.stringContaining(reason)];
  expect(media).toMatchObject({ warnings, bag: undefined });
  for (const select of ["diverse", "top"]) expect(await tag(media, select)).toMatchObject({ tags: [], warnings });
});

test.each([
  ["stars", drawn((_x, _y, grain) => (grain > 3.4 ? 200 : 5))],
  ["the moon", drawn((x, y, grain) => (from(x, y, 300, 90) < 6 ? 230 : 5 + 2 * grain))],
  ["a speck in the last corner", drawn((x, y) => (x > WIDTH - 9 && y > HEIGHT - 9 ? 100 : 200))],
  ["a faint horizon in one channel", drawn((_x, y, _grain, c) => (y < 170 && c === 2 ? 215 : 200))],
  ["soft clouds", drawn((x, y) => 200 + 8 * Math.sin(x / 40) * Math.sin(y / 30))],
  ["a bus in thick fog", bus().blur(3).linear(0.08, 190)],
  ["a bus at night", bus().linear(0.08, 0)],
  ["a small bus", bus().resize(64, 48).png()],
])("%s is tagged", async (_, picture) => {
  const media = await encodePhoto(encoder, await picture.toBuffer());
  expect(await tag(media)).toMatchObject({ tags: [{ id: "night" }], warnings: [] });
});

test("a catalogue's bag of a picture that shows nothing gives no tags either", async () => {
  const stored = { width: 640, height: 480, video: false, detail: "full", warnings: [], bag: new Uint8Array(1) };
  for (const changed of [{ detail: "featureless" }, { width: 16, height: 12 }])
    expect(await tag({ ...stored, ...changed })).toMatchObject({
      tags: [],
      warnings: [expect.stringContaining("no tags")],
    });
});
