import type { Device } from "../../../base/records.js";
import { ACCELERATORS, type Accelerator, isOnThisSystem } from "./providers.js";
import { type Contest, faultInStarting, type Measures, obstacleTo } from "./trial.js";
import { freshVerdict, objectionTo, paceOf } from "./verdicts.js";

export interface DeviceReport {
  name: Device;
  /** `unchecked` starts, but there is no model to check it with. */
  status: "used" | "usable" | "unchecked" | "unusable";
  reason: string;
  remedy?: string;
  measures?: Measures;
}

/** Tries every device afresh, and says what `asked` comes to. Without a contest, they are only started. */
export async function surveyDevices(asked: Device | "auto", contest: Contest | undefined): Promise<DeviceReport[]> {
  const reports: DeviceReport[] = [];
  let used: Device | undefined;
  for (const name of ACCELERATORS) {
    const report = await reportOn(name, asked, used, contest);
    if (report.status === "used") used = name;
    reports.push(report);
  }
  return [cpuReport(asked, used, contest !== undefined), ...reports];
}

async function reportOn(
  name: Accelerator,
  asked: Device | "auto",
  used?: Device,
  contest?: Contest,
): Promise<DeviceReport> {
  const verdict =
    obstacleTo(name) ?? (await (contest ? freshVerdict(name, contest, asked === name) : faultInStarting(name)));
  if (verdict && "cause" in verdict) {
    const remedy = isOnThisSystem(name) || asked === name ? verdict.remedy : undefined;
    return { name, status: "unusable", reason: verdict.cause, remedy };
  }
  if (!verdict || !contest) return { name, status: "unchecked", reason: "it starts, but checking it needs the model" };
  const objection = objectionTo(verdict, contest.threads);
  const finding = `it agrees with the CPU, ${objection ? `but ${objection}` : `and is faster, at ${paceOf(verdict, contest.threads)}`}`;
  const isAutos = asked === "auto" && !objection;
  if (asked === name || (isAutos && !used)) return { name, status: "used", reason: finding, measures: verdict };
  if (isAutos) return { name, status: "usable", reason: `${finding}, but ${used} comes first`, measures: verdict };
  const remedy = objection ? undefined : `use it with --device ${name}`;
  return { name, status: "usable", reason: finding, remedy, measures: verdict };
}

function cpuReport(asked: Device | "auto", used: Device | undefined, hasModel: boolean): DeviceReport {
  const name = "cpu";
  if (asked === "cpu") return { name, status: "used", reason: "no other device was asked for" };
  if (used) return { name, status: "usable", reason: `it does all but the backbone, which ${used} runs` };
  if (asked !== "auto") return { name, status: "usable", reason: `${asked} was asked for` };
  return { name, status: "used", reason: `no other device is ${hasModel ? "" : "known to be "}both sound and faster` };
}
