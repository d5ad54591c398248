import { describeFinding, type FileChange, type Finding } from "../library/keywords/changes.js";
import { counted, print, printable, warn } from "./output.js";
import { showFailure } from "./with-library.js";

export interface ChangeFlags {
  json?: boolean;
  dryRun?: boolean;
}

/** Every change as JSON, or in a dry run as a difference. Failures go to standard error too. */
export async function showChange(change: FileChange, { json, dryRun }: ChangeFlags): Promise<void> {
  // A progress bar may be on this line.
  if ((json || dryRun) && process.stderr.isTTY) process.stderr.write("\r\x1b[K");
  if (json) await print(`${JSON.stringify(change)}\n`);
  if (change.status === "failed") return showFailure({ path: change.photo, error: change.error });
  if (json || !dryRun || change.status === "skipped") return;
  const note = { created: " (new)", updated: "", deleted: " (deleted)" }[change.status];
  const lines = [
    ...change.added.map((keyword) => `  + ${keyword}`),
    ...change.withdrawn.map((keyword) => `  - ${keyword}`),
    ...change.copied.map((keyword) => `  = ${keyword} (yours, copied)`),
    ...(change.dropped ?? []).map((keyword) => `  - ${keyword} (a copy of one that you deleted)`),
  ];
  if (lines.length === 0) lines.push("  ~ the same keywords, in other fields or with other regions");
  await print(`${[change.file + note, ...lines].map(printable).join("\n")}\n`);
}

export function showFindings(findings: readonly Finding[]): void {
  for (const line of findings.flatMap(describeFinding)) warn(line);
}

/** Such as "3 keywords added, 1 file created". Each part is a count, its noun and what became of them. */
export function summary(parts: [number, string, string][], dryRun?: boolean): string {
  const said = parts.flatMap(([count, noun, what]) => (count > 0 ? [`${counted(count, noun)} ${what}`] : []));
  return `${said.join(", ") || "nothing to change"}${dryRun ? " (a dry run: no file was changed)" : ""}.`;
}
