import { FewtagsError } from "../../../base/errors.js";
import { DeviceBackbone } from "./device-backbone.js";
import { type Fault, faultOf } from "./faults.js";
import { ACCELERATORS, type Accelerator, isOnThisSystem } from "./providers.js";
import { checkRequirements, type DeviceContext, type TrialResult } from "./trial.js";
import { cachedTrial, rejectionReason, runAndCacheTrial } from "./trial-cache.js";

/** Opens the device that was asked for. For `auto`, that is the first to beat the CPU, and undefined if none does. */
export function openDevice(asked: Accelerator | "auto", context: DeviceContext): Promise<DeviceBackbone | undefined> {
  return asked === "auto" ? openBest(context) : openNamed(asked, context);
}

function unavailable(name: Accelerator, { cause, remedy }: Fault): FewtagsError {
  return new FewtagsError("DEVICE_UNAVAILABLE", `cannot use ${name}: ${cause}; ${remedy}`);
}

async function openNamed(name: Accelerator, context: DeviceContext): Promise<DeviceBackbone> {
  const cached = await cachedTrial(name, context);
  // Whoever names a device that once failed may have mended it since.
  const cachedSuccess = cached && !("cause" in cached) ? cached : undefined;
  const { result, backbone } = await tryToOpen(name, context, true, cachedSuccess);
  if (!backbone) throw unavailable(name, result as Fault);
  const rejection = rejectionReason(result, context.threads);
  if (rejection) context.onEvent?.({ type: "notice", message: `Using ${name} as asked, though ${rejection}.` });
  return backbone;
}

async function openBest(context: DeviceContext): Promise<DeviceBackbone | undefined> {
  const rejections: string[] = [];
  for (const name of ACCELERATORS.filter(isOnThisSystem)) {
    const { result, backbone } = await tryToOpen(name, context, false, await cachedTrial(name, context));
    if (backbone) return backbone;
    rejections.push(`${name}: ${rejectionReason(result, context.threads)}`);
  }
  const why = rejections.join("; ") || "this system has no other device";
  context.onEvent?.({ type: "notice", message: `Using the CPU (${why}). "fewtags doctor" tries each device again.` });
  return undefined;
}

/** Opens a device if its trial allows. A device that `isNamed` is refused only for a fault. */
async function tryToOpen(
  name: Accelerator,
  context: DeviceContext,
  isNamed: boolean,
  cached?: TrialResult,
): Promise<{ result: TrialResult; backbone?: DeviceBackbone }> {
  const result = checkRequirements(name) ?? cached ?? (await runAndCacheTrial(name, context, isNamed));
  if ("cause" in result || (!isNamed && rejectionReason(result, context.threads))) return { result };
  try {
    return { result, backbone: await DeviceBackbone.open(name, context.tower, context.cacheDir, context.signal) };
  } catch (error) {
    if (!(error instanceof FewtagsError && error.code === "DEVICE_FAILED")) throw error;
    // The GPU or its driver may have gone since the trial.
    return cached ? tryToOpen(name, context, isNamed) : { result: faultOf(name, error.message, "") };
  }
}
