import { seededRandom, shuffled } from "../../base/math/random.js";
import { range } from "../../base/math/vectors.js";
import { drawSheet } from "../../tagger/draw/sheet.js";
import type { TaskResult } from "./experiment.js";

const PHOTOS = 6;

/** A picture of a few photos drawn at random, with each method's five tags marked right or wrong. */
export function drawExamples(
  { tags, photos, truth, runs }: Pick<TaskResult, "tags" | "truth" | "runs"> & { photos: readonly { path: string }[] },
  seed: number,
): Promise<Buffer> {
  const drawn = shuffled(
    range(photos.length).filter((photo) => truth[photo].size > 0),
    seededRandom(seed),
  ).slice(0, PHOTOS);
  const columns = Object.entries(runs).flatMap(([name, { lists }]) => [
    ...(lists.diverse && name === "fewtags" ? [{ name: `${name}, diverse`, list: lists.diverse.at5 }] : []),
    { name: name === "wholePhoto" ? "whole photo" : name, list: (lists.top ?? lists.given).at5 },
  ]);
  return drawSheet(
    drawn.map((photo) => ({
      path: photos[photo].path,
      truth: [...truth[photo]].map((tag) => tags[tag]),
      methods: columns.map(({ name, list }) => ({
        name,
        tags: list[photo].map((tag) => ({ name: tags[tag], right: truth[photo].has(tag) })),
      })),
    })),
  );
}
