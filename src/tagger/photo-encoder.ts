import type { Pixels, Quality } from "../core/records.js";
import type { DeviceBackbone } from "../device/device-backbone.js";
import { BAG_REGIONS } from "../mil/bag.js";
import type { Schedule } from "../model/backbone.js";
import { scheduleOf } from "../model/schedules.js";
import type { VisionGraphs } from "../model/vision-encoder.js";
import type { VisionShape } from "../model/vision-graphs.js";
import type { Pool } from "./pool.js";

/** Raise this when a quality gives other bags, so that cached ones are not mixed with them. */
export const ENCODING_VERSION = 2;

/** Turns pixels into a bag at one quality, on the pool's threads and, if there is one, a device. */
export class PhotoEncoder {
  /** Of the pixels that it takes. */
  readonly size: number;
  readonly schedule: Schedule;

  constructor(
    private readonly graphs: VisionGraphs,
    shape: VisionShape,
    quality: Quality,
    private readonly pool: Pool,
    private readonly device: DeviceBackbone | undefined,
  ) {
    this.size = shape.size;
    this.schedule = scheduleOf(quality === "fast" ? "fast" : "balanced", shape.grid ** 2, BAG_REGIONS);
  }

  async encode(pixels: Pixels, signal?: AbortSignal): Promise<Uint8Array> {
    const { graphs, schedule, pool, device } = this;
    if (!device) return pool.run((thread) => thread.call("encode", graphs, pixels, schedule), signal);
    const features = await device.run(pixels, signal);
    return pool.run((thread) => thread.call("encodeFeatures", graphs, features), signal);
  }
}
