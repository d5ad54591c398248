import { Graph } from "../../../base/onnx/graph.js";
import { openSession } from "../../../base/onnx/session.js";
import type { Pixels } from "../../../base/records.js";
import { serve } from "../../../base/rpc/serve.js";
import type { Features, Schedule } from "../backbone.js";
import type { Tower } from "../tower.js";
import { VisionEncoder, type VisionGraphs } from "../vision-encoder.js";
import { BatchBackbone } from "./batch-backbone.js";
import { type Accelerator, PROVIDERS } from "./providers.js";
import { fastestMs, productMs } from "./timing.js";

let backbone: BatchBackbone | undefined;

const jobs = {
  /** Starts the provider on the smallest of graphs, so that a missing GPU costs no conversion. */
  async start(name: Accelerator): Promise<void> {
    const graph = new Graph();
    graph.output("y", graph.op("Sigmoid", [graph.input("x", [1, 4])]));
    const session = await openSession(graph, 1, PROVIDERS[name].options);
    await session.run({ x: { data: new Float32Array(4), shape: [1, 4] } });
    await session.release();
  },

  /** The time for one product of the size of the model's largest, on a device and on one of the CPU's threads. */
  async productMs(name: Accelerator): Promise<{ deviceMs: number; cpuMs: number }> {
    return { deviceMs: await productMs(PROVIDERS[name].options), cpuMs: await productMs() };
  },

  async open(name: Accelerator, tower: Tower, cacheDir: string): Promise<void> {
    backbone = await BatchBackbone.open(tower, cacheDir, PROVIDERS[name], PROVIDERS[name].options);
  },

  async run(photos: Pixels[]): Promise<Features[]> {
    if (!backbone) throw new Error("the backbone is not open");
    return backbone.run(photos);
  },

  /** What the CPU makes of the provider's graph, in fp32 and with no token merged. */
  async reference(name: Accelerator, tower: Tower, cacheDir: string, photos: Pixels[]): Promise<Features[]> {
    const onCpu = await BatchBackbone.open(tower, cacheDir, PROVIDERS[name]);
    return onCpu.run(photos).finally(() => onCpu.release());
  },

  /** One thread's time for the work that a device would take from it. */
  async cpuMs(graphs: VisionGraphs, schedule: Schedule, photo: Pixels): Promise<number> {
    const encoder = new VisionEncoder(graphs);
    await encoder.features(photo, schedule);
    return fastestMs(() => encoder.features(photo, schedule)).finally(() => encoder.release());
  },
};

export type Jobs = typeof jobs;
serve(jobs);
// A driver's own threads, or its clean-up, could keep an orphan alive.
process.on("disconnect", () => process.kill(process.pid, "SIGKILL"));
