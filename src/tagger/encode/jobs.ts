import { discard } from "../../base/discard.js";
import type { Pixels } from "../../base/records.js";
import type { Features, Schedule } from "../model/backbone.js";
import { VisionEncoder, type VisionGraphs } from "../model/vision-encoder.js";
import { BAG_REGIONS, serialiseBag } from "./bag.js";
import { makeBag } from "./regions.js";
import { fuseViews, type View } from "./views.js";

/** A thread serves one model, which the first job opens. */
let vision: VisionEncoder | undefined;

function visionOf(graphs: VisionGraphs): VisionEncoder {
  vision ??= new VisionEncoder(graphs);
  return vision;
}

export async function releaseVision(): Promise<void> {
  await vision?.release();
}

/** The steps of encoding that block a thread. `PhotoEncoder` calls them in a worker. */
export const encodeJobs = {
  async openBackbone(graphs: VisionGraphs): Promise<void> {
    await visionOf(graphs).backbone();
  },

  async encode(graphs: VisionGraphs, pixels: Pixels, schedule: Schedule): Promise<Uint8Array> {
    return encodeJobs.encodeFeatures(graphs, await visionOf(graphs).features(pixels, schedule));
  },

  /** The rest of `encode`, for a photo whose backbone ran on a device. */
  async encodeFeatures(graphs: VisionGraphs, features: Features, regions = BAG_REGIONS): Promise<Uint8Array> {
    const bag = await makeBag(visionOf(graphs), features, regions);
    discard(features.values.data, features.affinity.data);
    return serialiseBag(bag);
  },

  async features(graphs: VisionGraphs, pixels: Pixels, schedule: Schedule): Promise<View["features"]> {
    const { logits, values, owners } = await (await visionOf(graphs).backbone()).runMerged(pixels, schedule);
    return { logits, values, owners };
  },

  async encodeViews(graphs: VisionGraphs, views: View[], grid: number, regions: number): Promise<Uint8Array> {
    return encodeJobs.encodeFeatures(graphs, await fuseViews(views, grid), regions);
  },
};

export type EncodeJobs = typeof encodeJobs;
