import { readFile } from "node:fs/promises";
import { arch, cpus, release } from "node:os";
import { join } from "node:path";
import { z } from "zod";
import { digestOf } from "../../../base/digest.js";
import { exists, writeWhole } from "../../../base/files.js";
import { runtimeVersion } from "../../../base/onnx/session.js";
import { deviceFolder } from "./graph.js";
import type { Accelerator } from "./providers.js";
import { type DeviceContext, type DeviceMeasures, runTrial, type TrialResult } from "./trial.js";

const TRIAL_RESULT = z.union([
  z.object({ error: z.number(), deviceMs: z.number(), cpuMs: z.number() }),
  z.object({ cause: z.string(), remedy: z.string() }),
]);
/** A container that is given a GPU has these, and one that shares its cache may not. */
const GPU_FILES = ["/dev/nvidiactl", "/dev/dri", "/dev/dxg"];
const DRIVER_VARIABLES = ["CUDA_VISIBLE_DEVICES", "LD_LIBRARY_PATH", "VK_DRIVER_FILES", "VK_ICD_FILENAMES"];

/** A result holds for one model, schedule, processor, system and runtime, and for what is cheaply known of the drivers. */
async function pathOf(name: Accelerator, { tower, cacheDir, setup, schedule }: DeviceContext): Promise<string> {
  const drivers = [
    await Promise.all(GPU_FILES.map(exists)),
    await readFile("/proc/driver/nvidia/version", "utf8").catch(() => ""),
    DRIVER_VARIABLES.map((variable) => process.env[variable]),
  ];
  const machine = digestOf([
    arch(),
    cpus()[0]?.model,
    release(),
    runtimeVersion(),
    setup.arithmetic,
    schedule,
    drivers,
  ]);
  return join(deviceFolder(tower, cacheDir), `${name}-on-${machine}.json`);
}

/** Undefined too when the record is damaged. */
export async function cachedTrial(name: Accelerator, context: DeviceContext): Promise<TrialResult | undefined> {
  return readFile(await pathOf(name, context), "utf8")
    .then((text) => TRIAL_RESULT.parse(JSON.parse(text)))
    .catch(() => undefined);
}

export async function runAndCacheTrial(
  name: Accelerator,
  context: DeviceContext,
  isNamed: boolean,
): Promise<TrialResult> {
  const result = await runTrial(name, context, isNamed);
  // A cache that cannot be written costs only another trial.
  await writeWhole(await pathOf(name, context), JSON.stringify(result)).catch(() => {});
  return result;
}

/** Why `auto` passes a device over, if it does. */
export function rejectionReason(result: TrialResult, threads: number): string | undefined {
  if ("cause" in result) return result.cause;
  return result.deviceMs < result.cpuMs / threads ? undefined : `it is slower, at ${describeSpeed(result, threads)}`;
}

export function describeSpeed({ deviceMs, cpuMs }: DeviceMeasures, threads: number): string {
  const shown = (ms: number) => ms.toFixed(ms < 10 ? 1 : 0);
  return `${shown(deviceMs)} ms a photo against the CPU's ${shown(cpuMs / threads)}`;
}
