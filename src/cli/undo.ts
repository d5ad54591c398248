import { Command } from "commander";
import { UNDO_OPTIONS, type UndoOptions } from "../library/keywords/write/undo.js";
import { type ChangeFlags, showChange, showFindings, summary } from "./file-changes.js";
import { flagsOf, listed, withConfigFlag } from "./options.js";
import { print } from "./output.js";
import { withCatalogueFlag, withLibrary } from "./with-library.js";

export function undoCommand(): Command {
  const command = new Command("undo")
    .description("take out the keywords that fewtags wrote, and nothing else")
    .argument("<folder...>")
    .option("--tag <a,b>", "only these tags", listed)
    .option("--run <id>", "only one write, and put back what it withdrew; fewtags journal lists them")
    .option("--root <keyword>", "a root besides fewtags whose keywords are ours, if the journal is lost")
    .option("--dry-run", "show the difference, and change no file")
    .option("--json", "print a line of JSON for each file, and then one with the counts");
  return withConfigFlag(withCatalogueFlag(command)).action(run);
}

async function run(folders: string[], flags: ChangeFlags, command: Command): Promise<void> {
  const options = flagsOf<UndoOptions>(command, UNDO_OPTIONS);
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
