import type { Command } from "commander";
import { CATALOGUE_FLAGS, Subcommand } from "./options.js";
import { counted, print } from "./output.js";
import { withLibrary } from "./with-library.js";

export function forgetCommand(): Command {
  return new Subcommand("forget")
    .description("drop folders from the catalogue, with their thumbnails; no photo is touched")
    .argument("<folder...>", "it need not exist any more")
    .option("--cache-dir <folder>", "a cache that may also hold their thumbnails")
    .flags(CATALOGUE_FLAGS)
    .action(async (folders: string[], _, command: Command) => {
      const count = await withLibrary(command, false, (library) => library.forget(folders));
      await print(`Forgot ${counted(count, "photo")}.\n`);
    });
}
