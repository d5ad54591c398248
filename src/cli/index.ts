import { Command } from "commander";
import { FewtagsError } from "../base/errors.js";
import type { IndexOptions, IndexReport } from "../library/context/types.js";
import { INDEX_OPTIONS } from "../library/library.js";
import { flagsOf, withChoiceFlags, withExclusionFlags, withMachineFlags, withWordFlags } from "./options.js";
import { counted, print } from "./output.js";
import { showingEvents } from "./progress.js";
import { showingIndex, warnOfGaps, withCatalogueFlag, withLibrary } from "./with-library.js";

interface Flags {
  watch?: boolean;
  json?: boolean;
  queue?: string;
}

export function indexCommand(): Command {
  const command = new Command("index")
    .description("keep a catalogue of folders' photos and their tags; it remembers the settings")
    .argument("[folder...]", "by default, every folder in the catalogue")
    .option("--watch", "go on, and index whatever changes")
    .option("--queue <url>", "have each `fewtags worker` at this Redis do the encoding")
    .option("--reencode", "encode the photos again, with another model, quality or precision")
    .option("--defaults", "forget the settings that the catalogue remembers")
    .option("--json", "print a line of JSON for each run");
  return withMachineFlags(withWordFlags(withChoiceFlags(withExclusionFlags(withCatalogueFlag(command))))).action(run);
}

async function run(folders: string[], flags: Flags, command: Command): Promise<void> {
  const given = flagsOf<IndexOptions>(command, INDEX_OPTIONS);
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
    return print(json ? `${JSON.stringify(report)}\n` : describe(report));
  };
  await withLibrary(command, folders.length > 0, (library) =>
    showingIndex(async (listeners) => {
      if (folders.length === 0 && (await library.status()).sources.length === 0)
        throw new FewtagsError("INVALID_OPTION", "the catalogue has no folders yet; name one");
      if (!watch) return void (await show(await library.index(folders, { ...given, ...listeners })));
      const stop = new AbortController();
      for (const name of ["SIGINT", "SIGTERM"]) process.once(name, () => stop.abort());
      let isFirst = true;
      for await (const report of library.watch(folders, { ...given, ...listeners, signal: stop.signal })) {
        const { encoded, reused, retagged, forgotten, failed } = report;
        if (isFirst || encoded + reused + retagged + forgotten + failed > 0) await show(report);
        isFirst = false;
      }
    }),
  );
}

function describe(report: IndexReport): string {
  const parts = Object.entries({
    encoded: report.encoded,
    "already known by their picture": report.reused,
    retagged: report.retagged,
    forgotten: report.forgotten,
    "too small or too blank to tag": report.untagged.length,
    failed: report.failed,
    "failed before (see fewtags status)": report.failedBefore,
  }).flatMap(([what, count]) => (count > 0 ? [`${count} ${what}`] : []));
  return `${counted(report.photos, "photo")}: ${parts.join(", ") || "nothing has changed"}.\n`;
}
