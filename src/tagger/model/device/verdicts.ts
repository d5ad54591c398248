import { readFile } from "node:fs/promises";
import { arch, cpus, release } from "node:os";
import { join } from "node:path";
import { z } from "zod";
import { digestOf } from "../../../base/digest.js";
import { exists, writeWhole } from "../../../base/files.js";
import { runtimeVersion } from "../../../base/onnx/session.js";
import { deviceFolder } from "./graph.js";
import type { Accelerator } from "./providers.js";
import { type Contest, tryDevice, type Verdict } from "./trial.js";

const VERDICT = z.union([
  z.object({ error: z.number(), deviceMs: z.number(), cpuMs: z.number() }),
  z.object({ cause: z.string(), remedy: z.string() }),
]);
/** A container that is given a GPU has these, and one that shares its cache may not. */
const GPU_FILES = ["/dev/nvidiactl", "/dev/dri", "/dev/dxg"];
const DRIVER_VARIABLES = ["CUDA_VISIBLE_DEVICES", "LD_LIBRARY_PATH", "VK_DRIVER_FILES", "VK_ICD_FILENAMES"];

/** A verdict holds for one model, schedule, processor, system and runtime, and for what is cheaply known of the drivers. */
async function pathOf(name: Accelerator, { tower, cacheDir, setup, schedule }: Contest): Promise<string> {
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
export async function rememberedVerdict(name: Accelerator, contest: Contest): Promise<Verdict | undefined> {
  return readFile(await pathOf(name, contest), "utf8")
    .then((text) => VERDICT.parse(JSON.parse(text)))
    .catch(() => undefined);
}

export async function freshVerdict(name: Accelerator, contest: Contest, isNamed: boolean): Promise<Verdict> {
  const verdict = await tryDevice(name, contest, isNamed);
  // A cache that cannot be written costs only another trial.
  await writeWhole(await pathOf(name, contest), JSON.stringify(verdict)).catch(() => {});
  return verdict;
}

/** Why `auto` passes a device over, if it does. */
export function objectionTo(verdict: Verdict, threads: number): string | undefined {
  if ("cause" in verdict) return verdict.cause;
  return verdict.deviceMs < verdict.cpuMs / threads ? undefined : `it is slower, at ${paceOf(verdict, threads)}`;
}

export function paceOf({ deviceMs, cpuMs }: { deviceMs: number; cpuMs: number }, threads: number): string {
  const shown = (ms: number) => ms.toFixed(ms < 10 ? 1 : 0);
  return `${shown(deviceMs)} ms a photo against the CPU's ${shown(cpuMs / threads)}`;
}
