import { range } from "../base/math/vectors.js";
import type { Box, Pixels, Quality } from "../base/records.js";
import { partOf } from "./decode/part.js";
import { BAG_REGIONS } from "./mil/bag.js";
import { fineGrid, tilesOf, type View, type Window, windowsAround } from "./mil/views.js";
import type { Schedule } from "./model/backbone.js";
import type { DeviceBackbone } from "./model/device/device-backbone.js";
import { scheduleOf } from "./model/schedules.js";
import type { VisionGraphs } from "./model/vision-encoder.js";
import type { VisionShape } from "./model/vision-graphs.js";
import type { Pool } from "./pool.js";

/** Raise this when a quality gives other bags, so that cached ones are not mixed with them. */
export const ENCODING_VERSION = 4;
/** With the whole photo, a bag of 192. */
const THOROUGH_REGIONS = 191;
/** `thorough` takes this many times the pixels that its tiles need, which leaves some detail for a closer look. */
const SPARE_DETAIL = 1.25;
/** With the whole photo and its four tiles, these bring `thorough` to about six times the time of `balanced`. */
const MAX_LOOKS = 2;

export interface Machinery {
  graphs: VisionGraphs;
  pool: Pool;
  device?: DeviceBackbone;
  /** The boxes of what may be in a bag, the most worth saying first. */
  candidatesIn(bag: Uint8Array, signal?: AbortSignal): Promise<Box[]>;
}

export function scheduleAt(quality: Quality, { grid }: VisionShape): Schedule {
  return scheduleOf(quality === "fast" ? "fast" : "balanced", grid ** 2, BAG_REGIONS);
}

/** Turns pixels into a bag at one quality, on the pool's threads and, if there is one, a device. */
export class PhotoEncoder {
  /** Of the pixels that it takes. */
  readonly size: number;

  constructor(
    private readonly quality: Quality,
    private readonly shape: VisionShape,
    private readonly machinery: Machinery,
  ) {
    const cell = Math.round((SPARE_DETAIL * shape.size) / shape.grid);
    this.size = quality === "thorough" ? cell * fineGrid(shape.grid) : shape.size;
  }

  async encode(pixels: Pixels, signal?: AbortSignal): Promise<Uint8Array> {
    if (this.quality === "thorough") return this.#encodeThoroughly(pixels, signal);
    const { graphs, pool, device } = this.machinery;
    const schedule = scheduleAt(this.quality, this.shape);
    if (!device) return pool.run((thread) => thread.call("encode", graphs, pixels, schedule), signal);
    const features = await device.run(pixels, signal);
    return pool.run((thread) => thread.call("encodeFeatures", graphs, features), signal);
  }

  /** The whole photo, a second look at its small candidates, and four tiles, all fused into one bag. */
  async #encodeThoroughly(pixels: Pixels, signal?: AbortSignal): Promise<Uint8Array> {
    const { graphs, pool, candidatesIn } = this.machinery;
    const grid = fineGrid(this.shape.grid);
    const windows = [{ left: 0, top: 0, side: grid }, ...tilesOf(this.shape.grid)];
    const views = await this.#view(pixels, windows, "balanced", signal);
    const bagOf = (some: View[], side: number, regions: number) =>
      pool.run((thread) => thread.call("encodeViews", graphs, some, side, regions), signal);
    const whole = { ...views[0], window: { left: 0, top: 0, side: this.shape.grid } };
    const boxes = await candidatesIn(await bagOf([whole], this.shape.grid, BAG_REGIONS), signal);
    // What is looked at fills much of its window, so it survives the harder merging.
    const looks = await this.#view(pixels, windowsAround(boxes, grid).slice(0, MAX_LOOKS), "fast", signal);
    return bagOf([...views, ...looks], grid, THOROUGH_REGIONS);
  }

  /** It fails only once every view has ended, so that no job outlives its encode. */
  async #view(pixels: Pixels, windows: Window[], pace: Quality, signal?: AbortSignal): Promise<View[]> {
    const { graphs, pool, device } = this.machinery;
    const [cell, schedule] = [pixels.size / fineGrid(this.shape.grid), scheduleAt(pace, this.shape)];
    const parts = await Promise.all(
      windows.map(({ left, top, side }) => partOf(pixels, cell * left, cell * top, cell * side, this.shape.size)),
    );
    const views = parts.map(async (part, at) => {
      const features = device
        ? { ...(await device.run(part, signal)), owners: range(this.shape.grid ** 2) }
        : await pool.run((thread) => thread.call("features", graphs, part, schedule), signal);
      return { window: windows[at], features };
    });
    await Promise.allSettled(views);
    return Promise.all(views);
  }
}
