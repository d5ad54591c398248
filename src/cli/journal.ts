import { type Command, Option } from "commander";
import type { RunSummary } from "../library/catalogue/journal.js";
import type { HistoryCounts } from "../library/export/history.js";
import { CATALOGUE_FLAGS, Subcommand } from "./options.js";
import { counted, jsonLine, print, table } from "./output.js";
import { withLibrary } from "./with-library.js";

interface Flags {
  export?: string;
  restore?: string;
  overwrite?: boolean;
  json?: boolean;
}

export function journalCommand(): Command {
  return new Subcommand("journal")
    .description("list the writes, or back up what undo needs and your corrections")
    .addOption(new Option("--export <file>", "save the journal and your corrections").conflicts("restore"))
    .option("--overwrite", "with --export, replace a file that holds what this catalogue lacks")
    .option("--restore <file>", "merge such a file into the catalogue")
    .option("--json", "print JSON, a line for each run")
    .flags(CATALOGUE_FLAGS)
    .action(run);
}

async function run({ export: saved, restore, overwrite, json }: Flags, command: Command): Promise<void> {
  const describeCounts = (verb: string, counts: HistoryCounts) =>
    json
      ? jsonLine(counts)
      : `${verb} ${counted(counts.runs, "run")}, the keywords of ${counted(counts.entries, "file")} and ${counted(counts.corrections, "correction")}.\n`;
  const text = await withLibrary(command, restore !== undefined, async (library) => {
    if (saved !== undefined) return describeCounts("Exported", await library.exportHistory(saved, { overwrite }));
    if (restore !== undefined) return describeCounts("Restored", await library.restoreHistory(restore));
    const runs = await library.runs();
    return json ? runs.map(jsonLine).join("") : describe(runs);
  });
  await print(text);
}

function describe(runs: RunSummary[]): string {
  if (runs.length === 0) return "Nothing has been written.\n";
  const rows = runs.map((each) => [each.id, each.at, each.for, each.root ?? "", `${each.files}`, `${each.keywords}`]);
  return table([["run", "started", "for", "root", "files", "keywords still there"], ...rows], [4, 5]);
}
