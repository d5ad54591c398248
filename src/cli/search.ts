import type { Command } from "commander";
import { FewtagsError } from "../base/errors.js";
import { pick } from "../base/options/option.js";
import { CATALOGUE_OPTION } from "../base/options/options.js";
import { SEARCH_OPTIONS } from "../library/search/options.js";
import { flagsOf, MACHINE_FLAGS, PARSERS, Subcommand } from "./options.js";
import { jsonLine, print, printable, warn } from "./output.js";
import { warnIfOverruled, withLibrary } from "./with-library.js";

interface Flags {
  in?: string[];
  json?: boolean;
  null?: boolean;
}

export function searchCommand(): Command {
  return new Subcommand("search")
    .description("find photos in the catalogue, and print their paths, best first")
    .argument("[tags...]", "such as: dog and not beach. A parent finds its descendants")
    .flags(pick(SEARCH_OPTIONS, "text", "like"))
    .option("--in <folder>", "only photos in this folder", PARSERS.repeated)
    .flags(SEARCH_OPTIONS)
    .option("--json", "print one line of JSON a photo, with its tags")
    .option("-0, --null", "end each path with a null, for xargs -0")
    .flags(CATALOGUE_OPTION, MACHINE_FLAGS)
    .action(run);
}

async function run(words: string[], flags: Flags, command: Command): Promise<void> {
  const options = flagsOf(command, SEARCH_OPTIONS);
  const tags = words.length > 0 ? words.join(" ") : undefined;
  if ((tags ?? options.text ?? options.like ?? flags.in) === undefined)
    throw new FewtagsError("INVALID_OPTION", "give some tags, --text or --like");
  await withLibrary(command, false, async (library) => {
    await warnIfOverruled(command, library);
    const { hits, unknown } = await library.search({ ...options, tags, folders: flags.in });
    for (const term of unknown) warn(`No photo has the tag "${term}". To rank by any description, use --text.`);
    // A line break in a name would make two paths of one.
    const plain = (path: string) => (flags.null ? `${path}\0` : `${printable(path)}\n`);
    if (!flags.json) return void (await print(hits.map(({ path }) => plain(path)).join("")));
    for (const { id, score } of hits) {
      const photo = await library.photo(id);
      if (photo && !(await print(jsonLine({ ...photo, score })))) break;
    }
  });
}
