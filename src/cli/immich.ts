import { type Command, Option } from "commander";
import { FewtagsError } from "../base/errors.js";
import * as kind from "../base/options/kinds.js";
import { CATALOGUE_OPTION, WORD_OPTIONS } from "../base/options/options.js";
import { quoted } from "../base/quote.js";
import { tagImmich, undoImmich, watchImmich } from "../immich/jobs.js";
import { IMMICH_OPTIONS, IMMICH_UNDO_OPTIONS, type ImmichUndoOptions, SERVER_OPTIONS } from "../immich/options.js";
import type { AssetChange, AssetFinding, ImmichReport } from "../immich/types.js";
import { INDEX_OPTIONS } from "../library/context/options.js";
import { type ChangeFlags, showChange, summary } from "./file-changes.js";
import { flagsOf, MACHINE_FLAGS, Subcommand } from "./options.js";
import { counted, jsonLine, listCounts, print, warn } from "./output.js";
import { showingStages } from "./progress.js";
import { stopSignal } from "./signals.js";
import { withLibrary } from "./with-library.js";

interface Flags extends ChangeFlags {
  url: string;
  watch?: boolean;
  undo?: boolean;
  tag?: string[];
  run?: string;
}

const seconds = (min: number, help: string) => kind.duration("seconds", min, 86_400).flag("<seconds>", help);
/** The library takes these in milliseconds. */
const TIMES = {
  interval: seconds(1, "with --watch, the wait between two looks (default: 60)"),
  timeout: seconds(1, "the longest wait for one reply (default: 60)"),
  settle: seconds(0, "the wait before tags are read back (default: 2)"),
};
const limit = kind.count.flag("<n>", "the most tags for a photo, which the catalogue remembers, as it does the words");
const NOT_FOR_UNDO = ["watch", "root", "minConfidence", "reviewedOnly", "rewrite", "tags", "vocabulary", "block"];

export function immichCommand(): Command {
  return new Subcommand("immich")
    .description("tag an Immich server's photos through its API, with the key in IMMICH_API_KEY")
    .flags(SERVER_OPTIONS)
    .addOption(new Option("--watch", "go on, and tag whatever changes").conflicts("dryRun"))
    .flags(IMMICH_OPTIONS)
    .addOption(new Option("--undo", "take off the tags that fewtags added, and nothing else").conflicts(NOT_FOR_UNDO))
    .flags(IMMICH_UNDO_OPTIONS, TIMES)
    .option("--json", "print a line of JSON for each asset, and then one with the counts")
    .flags({ limit }, CATALOGUE_OPTION, WORD_OPTIONS, MACHINE_FLAGS)
    .action(run);
}

async function run(flags: Flags, command: Command): Promise<void> {
  if (!flags.undo && (flags.tag ?? flags.run) !== undefined)
    throw new FewtagsError("INVALID_OPTION", "--tag and --run need --undo; to choose the words, use --tags");
  const { interval, timeout, settle } = flagsOf(command, TIMES);
  const [intervalMs, timeoutMs, settleMs] = [interval, timeout, settle].map((time) => time && 1000 * time);
  const onAsset = (change: AssetChange) => showChange(change, flags);
  const server = { url: flags.url, apiKey: process.env.IMMICH_API_KEY ?? "", timeoutMs, settleMs, onAsset };
  if (flags.undo) return undo({ ...flagsOf(command, IMMICH_UNDO_OPTIONS), ...server }, command);

  const options = { ...flagsOf(command, IMMICH_OPTIONS), ...server };
  // Here --min-confidence only filters what is written; the catalogue's own setting stays.
  const { minConfidence: _, ...settings } = flagsOf(command, INDEX_OPTIONS);
  await withLibrary(command, true, (library) =>
    showingStages(async ({ onProgress, onFailure }) => {
      const indexing = { ...settings, onFailure };
      if (!flags.watch) return show(await tagImmich(library, { ...options, onProgress }, indexing), flags);
      let isFirst = true;
      const watching = { ...options, onProgress, intervalMs, signal: stopSignal() };
      for await (const report of watchImmich(library, watching, indexing)) {
        if (isFirst || report.findings.length > 0 || countsOf(report).some(([count]) => count > 0))
          await show(report, flags);
        isFirst = false;
      }
    }),
  );
}

async function undo(options: ImmichUndoOptions, command: Command): Promise<void> {
  const report = await withLibrary(command, false, (library) =>
    showingStages(({ onProgress }) => undoImmich(library, { ...options, onProgress })),
  );
  // What has gone already needs no undoing.
  showFindings(report.findings.map((finding) => ({ ...finding, lost: [], missing: [] })));
  if (report.doubtful > 0) warn(`${counted(report.doubtful, "tag")} left, since it may have been you who added them.`);
  const done = immichSummary(
    [
      [report.withdrawn, "tag", "withdrawn"],
      [report.updated, "asset", "updated"],
      [report.skipped, "asset", "trashed, locked or deleted"],
      [report.failed, "asset", "failed"],
    ],
    options,
  );
  await print(`${command.opts().json ? JSON.stringify({ status: "finished", ...report }) : `Undo: ${done}`}\n`);
}

function countsOf({ index, ...report }: ImmichReport): [number, string, string][] {
  return [
    [index.encoded, "photo", "encoded"],
    [index.forgotten, "photo", "forgotten"],
    [report.added, "tag", "added"],
    [report.withdrawn, "tag", "withdrawn"],
    [report.rejected, "tag", "found removed by you"],
    [report.missing, "tag", "missing"],
    [report.failed + index.failed, "photo", "failed"],
  ];
}

function immichSummary(parts: [number, string, string][], { dryRun }: ChangeFlags): string {
  return summary(parts).replace(/\.$/, dryRun ? " (a dry run: nothing was changed in Immich)." : ".");
}

async function show(report: ImmichReport, flags: Flags): Promise<void> {
  const { findings, skipped, index, run: id } = report;
  showFindings(findings);
  if (flags.json) return void (await print(jsonLine({ status: "finished", ...report })));
  const skips = listCounts({
    "in the trash": skipped.trashed,
    "of other people": skipped.others,
    "with no preview yet": skipped.waiting,
    "that failed before (see fewtags status)": index.failedBefore,
  });
  const lines = [
    `${counted(index.photos, "photo")}: ${immichSummary(countsOf(report), flags)}`,
    ...(skips ? [`Skipped: ${skips}.`] : []),
    ...(id ? [`To take these tags off again: fewtags immich --url URL --undo --run ${id}`] : []),
  ];
  await print(`${lines.join("\n")}\n`);
}

/** Names each asset of which something was inferred, with the command that overrules it. */
function showFindings(findings: readonly AssetFinding[]): void {
  for (const { photo, rejected, lost, missing, returned } of findings) {
    const review = (flag: string, names: string[]) =>
      `fewtags review ${quoted(photo)} --${flag} ${quoted(names.join())}`;
    if (rejected.length > 0)
      warn(
        `${photo} no longer has ${rejected.join(", ")}, which counts as your rejection. ` +
          `To take that back: ${review("reset", rejected)}`,
      );
    if (lost.length > 0)
      warn(
        `${photo} has lost ${lost.join(", ")}, perhaps as Immich read its file again. Your verdicts stand, and a run ` +
          `puts the tags back. If you meant it: ${review("reject", lost)}`,
      );
    if (missing.length > 0)
      warn(`${photo} is missing ${missing.join(", ")}. If that was not your doing, --rewrite puts them back.`);
    if (returned.length > 0)
      warn(
        `${photo} has ${returned.join(", ")} again, which fewtags had taken off and still counts as its own. ` +
          `If you want it there: ${review("accept", returned)}`,
      );
  }
}
