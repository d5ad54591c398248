import type { Quality } from "../core/records.js";
import type { Contest } from "../device/trial.js";
import { visionShape } from "../model/vision-graphs.js";
import { PhotoEncoder } from "./photo-encoder.js";
import { Pool } from "./pool.js";

/** Sets a device against the CPU as it would encode at `quality`, merging tokens as it then does. */
export function contestAt(quality: Quality, contest: Omit<Contest, "schedule">): Contest {
  const { setup, tower, threads } = contest;
  // A pool that is given no job starts no thread.
  const { schedule } = new PhotoEncoder(setup.graphs, visionShape(tower), quality, new Pool(threads), undefined);
  return { ...contest, schedule };
}
