import { FewtagsError } from "../../../base/errors.js";
import { type Fault, faultOf } from "./causes.js";
import { DeviceBackbone } from "./device-backbone.js";
import { ACCELERATORS, type Accelerator, isOnThisSystem } from "./providers.js";
import { type Contest, obstacleTo, type Verdict } from "./trial.js";
import { freshVerdict, objectionTo, rememberedVerdict } from "./verdicts.js";

/** Opens the device that was asked for. For `auto`, that is the first to beat the CPU, and undefined if none does. */
export function openDevice(asked: Accelerator | "auto", contest: Contest): Promise<DeviceBackbone | undefined> {
  return asked === "auto" ? openBest(contest) : openNamed(asked, contest);
}

function unavailable(name: Accelerator, { cause, remedy }: Fault): FewtagsError {
  return new FewtagsError("DEVICE_UNAVAILABLE", `cannot use ${name}: ${cause}; ${remedy}`);
}

async function openNamed(name: Accelerator, contest: Contest): Promise<DeviceBackbone> {
  const remembered = await rememberedVerdict(name, contest);
  // Whoever names a device that once failed may have mended it since.
  const mayStand = remembered && !("cause" in remembered) ? remembered : undefined;
  const { verdict, backbone } = await attempt(name, contest, true, mayStand);
  if (!backbone) throw unavailable(name, verdict as Fault);
  const objection = objectionTo(verdict, contest.threads);
  if (objection) contest.onEvent?.({ type: "notice", message: `Using ${name} as asked, though ${objection}.` });
  return backbone;
}

async function openBest(contest: Contest): Promise<DeviceBackbone | undefined> {
  const objections: string[] = [];
  for (const name of ACCELERATORS.filter(isOnThisSystem)) {
    const { verdict, backbone } = await attempt(name, contest, false, await rememberedVerdict(name, contest));
    if (backbone) return backbone;
    objections.push(`${name}: ${objectionTo(verdict, contest.threads)}`);
  }
  const why = objections.join("; ") || "this system has no other device";
  contest.onEvent?.({ type: "notice", message: `Using the CPU (${why}). "fewtags doctor" tries each device again.` });
  return undefined;
}

/** Opens a device if its verdict allows. A device that `isNamed` is refused only for a fault. */
async function attempt(
  name: Accelerator,
  contest: Contest,
  isNamed: boolean,
  remembered?: Verdict,
): Promise<{ verdict: Verdict; backbone?: DeviceBackbone }> {
  const verdict = obstacleTo(name) ?? remembered ?? (await freshVerdict(name, contest, isNamed));
  if ("cause" in verdict || (!isNamed && objectionTo(verdict, contest.threads))) return { verdict };
  try {
    return { verdict, backbone: await DeviceBackbone.open(name, contest.tower, contest.cacheDir, contest.signal) };
  } catch (error) {
    if (!(error instanceof FewtagsError && error.code === "DEVICE_FAILED")) throw error;
    // The GPU or its driver may have gone since the trial.
    return remembered ? attempt(name, contest, isNamed) : { verdict: faultOf(name, error.message, "") };
  }
}
