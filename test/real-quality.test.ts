// These use the default model in the user's cache, and fetch it if it is not there.
import sharp from "sharp";
import { afterAll, expect, test } from "vitest";
import { openTagger } from "../src/index.js";
import { pointsAt } from "../src/metrics/boxes.js";
import { example } from "./support/workspace.js";

const [fast, thorough] = await Promise.all(["fast", "thorough"].map((quality) => openTagger({ quality, threads: 1 })));
afterAll(() => Promise.all([fast.close(), thorough.close()]));

test.each(["pizza", "bus", "motorcycle"])("fast and thorough both find the %s", async (name) => {
  for (const tagger of [fast, thorough]) {
    const { tags } = await tagger.tag(example(name), { tags: ["pizza", "bus", "motorcycle", "giraffe"] });
    expect(tags[0].id).toBe(name);
  }
});

test.each([
  [700, 80],
  [90, 720],
])("thorough finds a small pizza that was pasted at %i, %i, and boxes it", async (left, top) => {
  const [side, part] = [960, 170];
  const input = await sharp(example("pizza")).resize(part, part).toBuffer();
  const photo = await sharp(example("beach")).resize(side, side).composite([{ input, left, top }]).jpeg().toBuffer();
  const { tags } = await thorough.tag(photo, { tags: ["pizza"], minConfidence: 0.3 });
  // The pizza fills only a part of what was pasted.
  const [x, y, width, height] = tags[0].box.map((share) => share * side);
  expect(pointsAt([x + width / 2, y + height / 2], [[left, top, part, part]])).toBe(true);
  expect(Math.max(width, height)).toBeLessThan(1.5 * part);
});

test("thorough's scores do not depend on the words asked for, or on other photos", async () => {
  const alone = await thorough.tag(example("beach"), { tags: ["horse"], scores: true });
  const [among] = await Promise.all(["beach", "bus"].map((name) => thorough.tag(example(name), { scores: true })));
  expect(among.scores.horse).toBe(alone.scores.horse);
});
