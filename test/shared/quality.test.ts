import { afterAll, expect, test } from "vitest";
import { packagePath } from "../../src/base/files.js";
import { Engine } from "../../src/tagger/engine.js";
import { encodePhotos } from "../../src/train/bags/encode-photos.js";
import { readDataset, splitOf } from "../../src/train/datasets/dataset.js";
import { evaluateBuiltInTags } from "../../src/train/evaluate/built-in-tags.js";
import { runOwnTags } from "../../src/train/evaluate/own-tags.js";
import { meanImageAveragePrecision } from "../../src/train/metrics/ranking.js";

const dataset = await readDataset(packagePath("../shared/data/coco-dev"));
const engine = await Engine.open();
afterAll(() => engine.close());
const { photos } = await encodePhotos(engine, splitOf(dataset, "train").slice(0, 60));

test("on coco-dev's tags, fewtags ranks and points better than the whole photo", async () => {
  const { fewtags, wholePhoto } = await runOwnTags(engine, photos, { words: dataset.tags });
  const truth = photos.map(({ tags }) => tags);
  const [ours, baseline] = [fewtags, wholePhoto].map(({ scores }) => meanImageAveragePrecision(scores, truth));
  expect(photos).toHaveLength(60);
  expect(ours).toBeGreaterThan(baseline + 0.05);
  expect(fewtags.own.pointing).toBeGreaterThan(wholePhoto.own.pointing + 0.15);
});

test("no photo has two built-in tags on one path, as some have with the whole photo", async () => {
  const { fewtags, wholePhoto } = await evaluateBuiltInTags(engine, photos, dataset.tags);
  expect(fewtags.samePath).toBe(0);
  expect(fewtags.tagsPerPhoto).toBeGreaterThan(3);
  expect(wholePhoto.samePath).toBeGreaterThan(0);
});
