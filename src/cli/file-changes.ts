import type { AssetChange } from "../immich/types.js";
import { type ChangedFile, describeFinding, type FileChange, type Finding } from "../library/keywords/changes.js";
import { clearLine, counted, jsonLine, print, printable, showFailure, warn } from "./output.js";

export interface ChangeFlags {
  json?: boolean;
  dryRun?: boolean;
}

/** Every change as JSON, or in a dry run as a difference. Failures go to standard error too. */
export async function showChange(change: FileChange | AssetChange, { json, dryRun }: ChangeFlags): Promise<void> {
  if (json || dryRun) clearLine();
  if (json) await print(jsonLine(change));
  if (change.status === "failed") return showFailure({ path: change.photo, error: change.error });
  if (json || !dryRun || change.status === "skipped") return;
  const lines = "file" in change ? fileDiff(change) : [change.photo, ...tagDiff(change)];
  await print(`${lines.map(printable).join("\n")}\n`);
}

function tagDiff({ added, withdrawn }: Pick<ChangedFile, "added" | "withdrawn">): string[] {
  return [...added.map((tag) => `  + ${tag}`), ...withdrawn.map((tag) => `  - ${tag}`)];
}

function fileDiff(change: ChangedFile): string[] {
  const note = { created: " (new)", updated: "", deleted: " (deleted)" }[change.status];
  const lines = [
    ...tagDiff(change),
    ...change.copied.map((keyword) => `  = ${keyword} (yours, copied)`),
    ...(change.dropped ?? []).map((keyword) => `  - ${keyword} (a copy of one that you deleted)`),
  ];
  if (lines.length === 0) lines.push("  ~ the same keywords, in other fields or with other regions");
  return [change.file + note, ...lines];
}

export function showFindings(findings: readonly Finding[]): void {
  for (const line of findings.flatMap(describeFinding)) warn(line);
}

/** Such as "3 keywords added, 1 file created". Each part is a count, its noun and what became of them. */
export function summary(parts: [number, string, string][], dryRun?: boolean): string {
  const phrases = parts.flatMap(([count, noun, what]) => (count > 0 ? [`${counted(count, noun)} ${what}`] : []));
  return `${phrases.join(", ") || "nothing to change"}${dryRun ? " (a dry run: no file was changed)" : ""}.`;
}
