import { expect, test } from "vitest";
import { statisticsOf } from "./statistics.js";

test("counts photos and tags", () => {
  const photo = (split, ...tags) => ({ split, tags: new Set(tags) });
  const photos = [photo("train", 0, 1), photo("train", 0), photo("train"), photo("test", 0, 1, 2)];
  expect(statisticsOf({ tags: ["a", "b", "c", "d"], photos })).toEqual({
    photos: 4,
    splits: { train: 3, test: 1 },
    tags: 4,
    tagsPerPhoto: { mean: 1.5, most: 3 },
    photosWithoutTags: 1,
    photosPerTag: { least: 0, median: 1.5, most: 3 },
    tagsWithoutTrainPhoto: ["c", "d"],
  });
});

test("an empty data set gives zeros", () => {
  expect(statisticsOf({ tags: [], photos: [] }).photosPerTag).toEqual({ least: 0, median: 0, most: 0 });
});
