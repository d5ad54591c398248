import { abortable } from "../../../base/concurrency.js";
import { FewtagsError } from "../../../base/errors.js";
import type { Listener } from "../../../base/records.js";
import { examplePhotos } from "../../decode/decode.js";
import type { Features, Schedule } from "../backbone.js";
import type { Tower } from "../tower.js";
import { visionShape } from "../vision-graphs.js";
import type { VisionSetup } from "../vision-setup.js";
import { hasCudaLibraries } from "./cuda-files.js";
import { DeviceProcess } from "./device-process.js";
import { type Fault, faultOf } from "./faults.js";
import { type Accelerator, isOnThisSystem, PROVIDERS } from "./providers.js";
import { fastestMs } from "./timing.js";

/** The model, and the CPU path that a device is compared with. */
export interface DeviceContext {
  tower: Tower;
  cacheDir: string;
  setup: VisionSetup;
  /** How the CPU merges tokens. That bears on its time alone: a device merges none, nor does its reference. */
  schedule: Schedule;
  threads: number;
  onEvent?: Listener;
  signal?: AbortSignal;
}

export interface DeviceMeasures {
  /** The relative error of its output, against the CPU's in fp32. */
  error: number;
  /** For each photo of a full batch. */
  deviceMs: number;
  /** For a photo on one of the CPU's threads. */
  cpuMs: number;
}

export type TrialResult = DeviceMeasures | Fault;

/** Leaves room for a GPU that multiplies with 10-bit mantissas, as NVIDIA's do by default. */
const MAX_ERROR = 0.05;
const SAMPLES = 3;
/** For one matrix product. The floor in ms keeps a real GPU from being ruled out by the cost of reaching it. */
const TOO_SLOW = { ratio: 5, ms: 50 };

/** What rules a device out without starting it. */
export function checkRequirements(name: Accelerator): Fault | undefined {
  if (!isOnThisSystem(name)) {
    return { cause: `it runs only on ${PROVIDERS[name].systemNames}`, remedy: "use --device auto" };
  }
  if (name === "cuda" && !hasCudaLibraries()) {
    return { cause: "its libraries are not installed", remedy: 'with an NVIDIA GPU, run "fewtags install-cuda"' };
  }
  return undefined;
}

/** Whether a device starts, which needs no model. */
export function checkStart(name: Accelerator, signal?: AbortSignal): Promise<Fault | undefined> {
  return withDeviceProcess(name, signal, async () => undefined);
}

/**
 * Runs a full batch on the device, checks each photo of it against the CPU, and times both. On a software driver
 * that takes many minutes, so it is done there only for a device that `isNamed`.
 */
export function runTrial(name: Accelerator, context: DeviceContext, isNamed: boolean): Promise<TrialResult> {
  const { tower, cacheDir, setup, schedule, onEvent, signal } = context;
  return withDeviceProcess(name, signal, async (child): Promise<TrialResult> => {
    const tooSlow = await checkSpeed(name, child);
    if (tooSlow && !isNamed) return tooSlow;
    if (tooSlow) onEvent?.({ type: "notice", message: `Expect ${name} to be very slow: ${tooSlow.cause}.` });
    onEvent?.({ type: "notice", message: `Checking ${name} against the CPU. The result is remembered.` });
    const { batch } = PROVIDERS[name];
    const samples = await examplePhotos(visionShape(tower).size, Math.min(SAMPLES, batch));
    const photos = Array.from({ length: batch }, (_, index) => samples[index % samples.length]);
    const expected = await child.call("reference", name, tower, cacheDir, samples);
    const cpuMs = await child.call("cpuMs", setup.graphs, schedule, samples[0]);
    await child.call("open", name, tower, cacheDir);
    const actual = await child.call("run", photos);
    const error = Math.max(...actual.map((each, index) => relativeError(each, expected[index % samples.length])));
    if (error > MAX_ERROR) {
      const fault = Number.isFinite(error) ? `differs from the CPU's by ${Math.round(100 * error)}%` : "is not finite";
      return { cause: `its output ${fault}`, remedy: "update the graphics driver, or use another device" };
    }
    return { error, deviceMs: (await fastestMs(() => child.call("run", photos))) / batch, cpuMs };
  });
}

async function checkSpeed(name: Accelerator, child: DeviceProcess): Promise<Fault | undefined> {
  const { deviceMs, cpuMs } = await child.call("productMs", name);
  if (deviceMs < Math.max(TOO_SLOW.ms, TOO_SLOW.ratio * cpuMs)) return undefined;
  const cause = `it multiplies ${Math.round(deviceMs / cpuMs)} times slower than one core, as a software driver does`;
  return { cause, remedy: PROVIDERS[name].remedy };
}

async function withDeviceProcess<T>(
  name: Accelerator,
  signal: AbortSignal | undefined,
  work: (child: DeviceProcess) => Promise<T>,
): Promise<T | Fault> {
  const child = new DeviceProcess();
  try {
    await abortable(child.call("start", name), signal);
    return await abortable(work(child), signal);
  } catch (error) {
    if (!(error instanceof FewtagsError && error.code === "DEVICE_FAILED")) throw error;
    await child.close();
    return faultOf(name, error.message, child.log);
  } finally {
    await child.close();
  }
}

/** The largest of ‖actual − expected‖ / ‖expected‖ over the three outputs. Infinite for a NaN or a wrong size. */
function relativeError(actual: Features, expected: Features): number {
  const errors = (["logits", "values", "affinity"] as const).map((name) => {
    const [a, b] = [actual[name].data, expected[name].data];
    if (a.length !== b.length) return Number.POSITIVE_INFINITY;
    let [squaredError, squaredNorm] = [0, 0];
    for (let i = 0; i < b.length; i++) {
      squaredError += (a[i] - b[i]) ** 2;
      squaredNorm += b[i] ** 2;
    }
    return Math.sqrt(squaredError / squaredNorm);
  });
  return errors.some(Number.isNaN) ? Number.POSITIVE_INFINITY : Math.max(...errors);
}
