import type { Device } from "../../../base/records.js";
import { ACCELERATORS, type Accelerator, isOnThisSystem } from "./providers.js";
import { checkRequirements, checkStart, type DeviceContext, type DeviceMeasures } from "./trial.js";
import { describeSpeed, rejectionReason, runAndCacheTrial } from "./trial-cache.js";

export interface DeviceReport {
  name: Device;
  /** `unchecked` starts, but there is no model to check it with. */
  status: "used" | "usable" | "unchecked" | "unusable";
  reason: string;
  remedy?: string;
  measures?: DeviceMeasures;
}

/** Tries every device afresh, and says what `asked` comes to. Without a context, they are only started. */
export async function surveyDevices(
  asked: Device | "auto",
  context: DeviceContext | undefined,
): Promise<DeviceReport[]> {
  const reports: DeviceReport[] = [];
  let used: Device | undefined;
  for (const name of ACCELERATORS) {
    const report = await reportOn(name, asked, used, context);
    if (report.status === "used") used = name;
    reports.push(report);
  }
  return [cpuReport(asked, used, context !== undefined), ...reports];
}

async function reportOn(
  name: Accelerator,
  asked: Device | "auto",
  used?: Device,
  context?: DeviceContext,
): Promise<DeviceReport> {
  const result =
    checkRequirements(name) ?? (await (context ? runAndCacheTrial(name, context, asked === name) : checkStart(name)));
  if (result && "cause" in result) {
    const remedy = isOnThisSystem(name) || asked === name ? result.remedy : undefined;
    return { name, status: "unusable", reason: result.cause, remedy };
  }
  if (!result || !context) return { name, status: "unchecked", reason: "it starts, but checking it needs the model" };
  const rejection = rejectionReason(result, context.threads);
  const finding = `it agrees with the CPU, ${rejection ? `but ${rejection}` : `and is faster, at ${describeSpeed(result, context.threads)}`}`;
  const suitsAuto = asked === "auto" && !rejection;
  if (asked === name || (suitsAuto && !used)) return { name, status: "used", reason: finding, measures: result };
  if (suitsAuto) return { name, status: "usable", reason: `${finding}, but ${used} comes first`, measures: result };
  const remedy = rejection ? undefined : `use it with --device ${name}`;
  return { name, status: "usable", reason: finding, remedy, measures: result };
}

function cpuReport(asked: Device | "auto", used: Device | undefined, hasModel: boolean): DeviceReport {
  const name = "cpu";
  if (asked === "cpu") return { name, status: "used", reason: "no other device was asked for" };
  if (used) return { name, status: "usable", reason: `it does all but the backbone, which ${used} runs` };
  if (asked !== "auto") return { name, status: "usable", reason: `${asked} was asked for` };
  return { name, status: "used", reason: `no other device is ${hasModel ? "" : "known to be "}both sound and faster` };
}
