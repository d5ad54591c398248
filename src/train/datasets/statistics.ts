import { mean } from "../../base/math/vectors.js";
import type { Dataset } from "./dataset.js";

/** All but `splits` and `tagsWithoutTrainPhoto` count every split together. */
export interface DatasetStatistics {
  photos: number;
  /** Photos in each split. */
  splits: Record<string, number>;
  tags: number;
  tagsPerPhoto: { mean: number; most: number };
  photosWithoutTags: number;
  photosPerTag: { least: number; median: number; most: number };
  tagsWithoutTrainPhoto: string[];
}

export function statisticsOf({ tags, photos }: Dataset): DatasetStatistics {
  const splits = new Map<string, number>();
  const counts = new Uint32Array(tags.length);
  const trained = new Set<number>();
  for (const photo of photos) {
    splits.set(photo.split, (splits.get(photo.split) ?? 0) + 1);
    for (const tag of photo.tags) {
      counts[tag]++;
      if (photo.split === "train") trained.add(tag);
    }
  }
  counts.sort();
  const sizes = photos.map((photo) => photo.tags.size);
  const median = mean(counts.subarray((tags.length - 1) >> 1, (tags.length >> 1) + 1));
  return {
    photos: photos.length,
    splits: Object.fromEntries(splits),
    tags: tags.length,
    tagsPerPhoto: { mean: mean(sizes), most: sizes.reduce((most, size) => Math.max(most, size), 0) },
    photosWithoutTags: sizes.filter((size) => size === 0).length,
    photosPerTag: { least: counts[0] ?? 0, median, most: counts.at(-1) ?? 0 },
    tagsWithoutTrainPhoto: tags.filter((_, tag) => !trained.has(tag)),
  };
}
