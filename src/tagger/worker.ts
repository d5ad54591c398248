import { parentPort } from "node:worker_threads";
import { discard } from "../base/discard.js";
import { toErrorRecord } from "../base/errors.js";
import { meanRow, normalise } from "../base/math/vectors.js";
import { loadRuntime } from "../base/onnx/session.js";
import type { Pixels } from "../base/records.js";
import { Judges } from "./judges.js";
import type { Lexicon } from "./lexicon.js";
import { backgroundOf, writeBackground } from "./mil/background.js";
import { BAG_REGIONS, parseBag, serialiseBag } from "./mil/bag.js";
import { makeBag } from "./mil/regions.js";
import { fuseViews, type View } from "./mil/views.js";
import type { Features, Schedule } from "./model/backbone.js";
import type { TextFiles } from "./model/model.js";
import type { TextEncoder } from "./model/text-encoder.js";
import { VisionEncoder, type VisionGraphs } from "./model/vision-encoder.js";
import { setUpVision } from "./model/vision-setup.js";
import type { Request } from "./request.js";
import type { Reply } from "./thread.js";
import type { ReadyVocabulary } from "./vocabularies.js";
import { builtIn } from "./vocabulary/built-in.js";

// A thread serves one engine, so each of these is opened by the first job that needs it, and kept.
let vision: VisionEncoder | undefined;
let text: TextEncoder | undefined;
let judges: Judges | undefined;

function visionOf(graphs: VisionGraphs): VisionEncoder {
  vision ??= new VisionEncoder(graphs);
  return vision;
}

const jobs = {
  setUpVision,

  async preload(): Promise<void> {
    loadRuntime();
    await builtIn();
  },

  async openBackbone(graphs: VisionGraphs): Promise<void> {
    await visionOf(graphs).backbone();
  },

  async encode(graphs: VisionGraphs, pixels: Pixels, schedule: Schedule): Promise<Uint8Array> {
    return jobs.encodeFeatures(graphs, await visionOf(graphs).features(pixels, schedule));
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
    return jobs.encodeFeatures(graphs, await fuseViews(views, grid), regions);
  },

  async embedPrompts(files: TextFiles, cacheDir: string, threads: number, prompts: string[]): Promise<Float32Array> {
    text ??= await (await import("./model/text-encoder.js")).openTextEncoder(files, cacheDir, threads);
    const embeddings = await text.embed(prompts);
    return normalise(meanRow(embeddings, embeddings.length / prompts.length));
  },

  async saveBackground(path: string, textKey: string, vectors: Float32Array, dim: number): Promise<void> {
    await writeBackground(path, textKey, await backgroundOf(vectors, dim));
  },

  async judge(lexicon: Lexicon, words: ReadyVocabulary, bag: Uint8Array, request: Request) {
    judges ??= await Judges.open(lexicon);
    return (await judges.add(words)).judge(parseBag(bag), request);
  },

  /** Undefined if this thread does not have the vocabulary. */
  judgeAgain(key: string, bag: Uint8Array, request: Request) {
    return judges?.get(key)?.judge(parseBag(bag), request);
  },

  async release(): Promise<void> {
    for (const held of [vision, text, judges]) await held?.release();
  },
};

export type Jobs = typeof jobs;

parentPort?.on("message", async ({ name, args }: { name: keyof Jobs; args: unknown[] }) => {
  let reply: Reply;
  try {
    reply = { value: await Reflect.apply(jobs[name], jobs, args) };
  } catch (error) {
    reply = { error: toErrorRecord(error) };
  }
  parentPort?.postMessage(reply);
});
