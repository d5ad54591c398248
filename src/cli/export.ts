import { extname } from "node:path";
import { Command } from "commander";
import { EXPORT_OPTIONS, type ExportOptions } from "../library/export/exporter.js";
import { flagsOf, withConfigFlag } from "./options.js";
import { counted, warn } from "./output.js";
import { showFailure, withCatalogueFlag, withLibrary } from "./with-library.js";

const BY_EXTENSION: Record<string, ExportOptions["format"]> = {
  ".jsonl": "jsonl",
  ".ndjson": "jsonl",
  ".json": "coco",
};

export function exportCommand(): Command {
  const command = new Command("export")
    .description("write the catalogue's tags for other programs")
    .argument("[folder...]", "by default, every photo")
    .option("--format <kind>", "csv, jsonl, coco, or captions for a .txt file a photo (default: by --out, else csv)")
    .option("--out <path>", "a file, not standard output; for captions, a folder, not beside the photos")
    .option("--tags <query>", "only the photos that this search finds")
    .option("--overwrite", "replace a file that is no earlier export, and captions that say something else");
  return withConfigFlag(withCatalogueFlag(command)).action(run);
}

async function run(folders: string[], { out }: { out?: string }, command: Command): Promise<void> {
  const given = flagsOf<Partial<ExportOptions>>(command, EXPORT_OPTIONS);
  const format = given.format ?? BY_EXTENSION[extname(out ?? "").toLowerCase()] ?? "csv";
  const isPrinted = out === undefined && format !== "captions";
  const options = { ...given, format, folders, out: isPrinted ? process.stdout : out, onFailure: showFailure };
  try {
    const { photos } = await withLibrary(command, false, (library) => library.export(options));
    if (!isPrinted) warn(`Exported ${counted(photos, "photo")}.`);
  } catch (error) {
    // The reader has gone, as `head` does.
    if ((error as NodeJS.ErrnoException).code !== "EPIPE") throw error;
  }
}
