// These use the default model in the user's cache, and fetch it if it is not there.
import sharp from "sharp";
import { afterAll, expect, test } from "vitest";
import { openTagger } from "../src/index.js";
import { intersectionOverUnion } from "../src/train/metrics/boxes.js";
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
])("thorough finds a small pizza that was pasted at %i, %i, in its place", async (left, top) => {
  const [side, part] = [960, 170];
  const input = await sharp(example("pizza")).resize(part, part).toBuffer();
  const photo = await sharp(example("beach")).resize(side, side).composite([{ input, left, top }]).jpeg().toBuffer();
  const { tags } = await thorough.tag(photo, { tags: ["pizza"], minConfidence: 0.3 });
  // A box takes in some of the plain ground around a thing.
  const truth = [left, top, part, part].map((pixels) => pixels / side);
  expect(intersectionOverUnion(tags[0].box, truth)).toBeGreaterThan(0.2);
});

test("thorough's scores do not depend on the words asked for, or on other photos", async () => {
  const alone = await thorough.tag(example("beach"), { tags: ["horse"], scores: true });
  const [among] = await Promise.all(["beach", "bus"].map((name) => thorough.tag(example(name), { scores: true })));
  expect(among.scores.horse).toBe(alone.scores.horse);
});
