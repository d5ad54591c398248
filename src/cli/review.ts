import type { Command } from "commander";
import { pick } from "../base/options/option.js";
import type { Act, CataloguedPhoto } from "../library/catalogue/records.js";
import { REVIEW_OPTIONS } from "../library/verdicts/options.js";
import { CATALOGUE_FLAGS, flagsOf, Subcommand } from "./options.js";
import { jsonLine, percent, print, printable, table } from "./output.js";
import { withLibrary } from "./with-library.js";

export function reviewCommand(): Command {
  return new Subcommand("review")
    .description("show catalogued photos' tags, and correct them")
    .argument("<photo...>")
    .flags(pick(REVIEW_OPTIONS, "accept", "reject", "rename"), REVIEW_OPTIONS)
    .option("--log", "also show all that was said, with its time and source")
    .option("--json", "print one line of JSON a photo")
    .flags(CATALOGUE_FLAGS)
    .action(run);
}

async function run(paths: string[], { json, log }: { json?: boolean; log?: boolean }, command: Command): Promise<void> {
  const verdicts = flagsOf(command, REVIEW_OPTIONS);
  await withLibrary(command, false, async (library) => {
    for (const photo of await library.review(paths, verdicts)) {
      const acts = log ? await library.verdicts(photo.id) : undefined;
      await print(json ? jsonLine({ ...photo, log: acts }) : describe(photo, acts));
    }
  });
}

function describe({ path, tags }: CataloguedPhoto, acts: Act[] = []): string {
  const rows = tags.map(({ name, confidence, reviewed }) => [name, reviewed ? "accepted" : percent(confidence)]);
  const logRows = acts.map(({ at, act, tag, to, source, place, from, undone }) => [
    `${at.slice(0, 19).replace("T", " ")} UTC`,
    `${act} ${tag.name}${to ? ` to ${to.name}` : ""}`,
    [place ? `found removed from ${place}` : source, from && "on an earlier version", undone && "undone"]
      .filter(Boolean)
      .join(", "),
  ]);
  return `${printable(path)}\n${table(rows, [], "  ") || "  (no tags)\n"}${table(logRows, [], "    ")}`;
}
