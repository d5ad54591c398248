import { Command } from "commander";
import { withConfigFlag } from "./options.js";
import { counted, print } from "./output.js";
import { withCatalogueFlag, withLibrary } from "./with-library.js";

export function forgetCommand(): Command {
  const command = new Command("forget")
    .description("drop folders from the catalogue, with their thumbnails; no photo is touched")
    .argument("<folder...>", "it need not exist any more")
    .option("--cache-dir <folder>", "a cache that may also hold their thumbnails");
  return withConfigFlag(withCatalogueFlag(command)).action(async (folders: string[]) => {
    const count = await withLibrary(command, false, (library) => library.forget(folders));
    await print(`Forgot ${counted(count, "photo")}.\n`);
  });
}
