import type { Command } from "commander";
import { pick } from "../base/options/option.js";
import { UNDO_OPTIONS } from "../library/keywords/options.js";
import { type ChangeFlags, showChange, showFindings, summary } from "./file-changes.js";
import { CATALOGUE_FLAGS, flagsOf, Subcommand } from "./options.js";
import { print } from "./output.js";
import { withLibrary } from "./with-library.js";

export function undoCommand(): Command {
  return new Subcommand("undo")
    .description("take out the keywords that fewtags wrote, and nothing else")
    .argument("<folder...>")
    .flags(pick(UNDO_OPTIONS, "tag"), UNDO_OPTIONS)
    .option("--json", "print a line of JSON for each file, and then one with the counts")
    .flags(CATALOGUE_FLAGS)
    .action(run);
}

async function run(folders: string[], flags: ChangeFlags, command: Command): Promise<void> {
  const options = flagsOf(command, UNDO_OPTIONS);
  const report = await withLibrary(command, false, (library) =>
    library.undo(folders, { ...options, onFile: (change) => showChange(change, flags) }),
  );
  showFindings(report.findings);
  const done = summary(
    [
      [report.withdrawn, "keyword", "withdrawn"],
      [report.added, "keyword", "put back"],
      [report.created, "file", "created"],
      [report.updated, "file", "updated"],
      [report.deleted, "file", "deleted"],
      [report.failed, "file", "failed"],
    ],
    flags.dryRun,
  );
  await print(`${flags.json ? JSON.stringify({ status: "finished", ...report }) : `Undo: ${done}`}\n`);
}
