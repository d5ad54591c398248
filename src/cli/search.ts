import { Command } from "commander";
import { FewtagsError } from "../base/errors.js";
import { SEARCH_OPTIONS, type SearchOptions } from "../library/search/searcher.js";
import { flagsOf, numeric, repeated, withMachineFlags } from "./options.js";
import { print, printable, warn } from "./output.js";
import { warnIfOverruled, withCatalogueFlag, withLibrary } from "./with-library.js";

interface Flags {
  in?: string[];
  json?: boolean;
  null?: boolean;
}

export function searchCommand(): Command {
  const command = new Command("search")
    .description("find photos in the catalogue, and print their paths, best first")
    .argument("[tags...]", "such as: dog and not beach. A parent finds its descendants")
    .option("--text <words>", "rank by any description")
    .option("--like <photo>", "rank by likeness to a photo")
    .option("--in <folder>", "only photos in this folder", repeated)
    .option("--limit <n>", "the most photos (default: all, or 20 with --text or --like)", numeric)
    .option("--json", "print one line of JSON a photo, with its tags")
    .option("-0, --null", "end each path with a null, for xargs -0");
  return withMachineFlags(withCatalogueFlag(command)).action(run);
}

async function run(words: string[], flags: Flags, command: Command): Promise<void> {
  const options = flagsOf<SearchOptions>(command, SEARCH_OPTIONS);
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
      if (photo && !(await print(`${JSON.stringify({ ...photo, score })}\n`))) break;
    }
  });
}
