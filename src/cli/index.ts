import type { Command } from "commander";
import { FewtagsError } from "../base/errors.js";
import { CATALOGUE_OPTION, SELECTION_OPTIONS, WORD_OPTIONS } from "../base/options/options.js";
import { EXCLUSION_OPTIONS, INDEX_OPTIONS, INDEX_RUN_OPTIONS, type IndexOptions } from "../library/context/options.js";
import type { IndexReport } from "../library/context/types.js";
import { flagsOf, MACHINE_FLAGS, Subcommand } from "./options.js";
import { counted, jsonLine, listCounts, print } from "./output.js";
import { showingEvents, showingStages } from "./progress.js";
import { stopSignal } from "./signals.js";
import { warnOfGaps, withLibrary } from "./with-library.js";

interface Flags {
  watch?: boolean;
  json?: boolean;
  queue?: string;
}

export function indexCommand(): Command {
  return new Subcommand("index")
    .description("keep a catalogue of folders' photos and their tags; it remembers the settings")
    .argument("[folder...]", "by default, every folder in the catalogue")
    .option("--watch", "go on, and index whatever changes")
    .option("--queue <url>", "have each `fewtags worker` at this Redis do the encoding")
    .flags(INDEX_RUN_OPTIONS)
    .option("--json", "print a line of JSON for each run")
    .flags(CATALOGUE_OPTION, EXCLUSION_OPTIONS, SELECTION_OPTIONS, WORD_OPTIONS, MACHINE_FLAGS)
    .action(run);
}

async function run(folders: string[], flags: Flags, command: Command): Promise<void> {
  const given = flagsOf(command, INDEX_OPTIONS);
  const { queue: url } = flags;
  if (url === undefined) return index(folders, flags, given, command);
  const { openQueue } = await import("../queue/queue.js");
  await showingEvents(async (onEvent) => {
    const queue = await openQueue(url, { onEvent });
    await index(folders, flags, { ...given, queue }, command).finally(() => queue.close());
  });
}

async function index(folders: string[], { watch, json }: Flags, given: IndexOptions, command: Command): Promise<void> {
  const show = (report: IndexReport) => {
    warnOfGaps(report);
    return print(json ? jsonLine(report) : describe(report));
  };
  await withLibrary(command, folders.length > 0, (library) =>
    showingStages(async (listeners) => {
      if (folders.length === 0 && (await library.status()).sources.length === 0)
        throw new FewtagsError("INVALID_OPTION", "the catalogue has no folders yet; name one");
      if (!watch) return void (await show(await library.index(folders, { ...given, ...listeners })));
      let isFirst = true;
      for await (const report of library.watch(folders, { ...given, ...listeners, signal: stopSignal() })) {
        const { encoded, reused, retagged, forgotten, failed } = report;
        if (isFirst || encoded + reused + retagged + forgotten + failed > 0) await show(report);
        isFirst = false;
      }
    }),
  );
}

function describe(report: IndexReport): string {
  const counts = listCounts({
    encoded: report.encoded,
    "already known by their picture": report.reused,
    retagged: report.retagged,
    forgotten: report.forgotten,
    "too small or too blank to tag": report.untagged.length,
    failed: report.failed,
    "failed before (see fewtags status)": report.failedBefore,
  });
  return `${counted(report.photos, "photo")}: ${counts || "nothing has changed"}.\n`;
}
