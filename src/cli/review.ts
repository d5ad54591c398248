import { Command, InvalidArgumentError } from "commander";
import type { Act, CataloguedPhoto } from "../library/catalogue/records.js";
import { REVIEW_OPTIONS, type Review } from "../library/verdicts/review.js";
import { flagsOf, listed, withConfigFlag } from "./options.js";
import { percent, print, printable, table } from "./output.js";
import { withCatalogueFlag, withLibrary } from "./with-library.js";

export function reviewCommand(): Command {
  const command = new Command("review")
    .description("show catalogued photos' tags, and correct them")
    .argument("<photo...>")
    .option("--accept <a,b>", 'keep these tags, or add them as typed; "pets|Rex" puts Rex under pets', listed)
    .option("--reject <a,b>", "never give these tags, nor any kind of them", listed)
    .option("--rename <old=new>", "reject one tag, and accept another with its box", renaming)
    .option("--reset <a,b>", "take back what was said of these tags", listed)
    .option("--from <path>", "take over the verdicts of the picture that is or was there")
    .option("--log", "also show all that was said, with its time and source")
    .option("--json", "print one line of JSON a photo");
  return withConfigFlag(withCatalogueFlag(command)).action(run);
}

async function run(paths: string[], { json, log }: { json?: boolean; log?: boolean }, command: Command): Promise<void> {
  const verdicts = flagsOf<Review>(command, REVIEW_OPTIONS);
  await withLibrary(command, false, async (library) => {
    for (const photo of await library.review(paths, verdicts)) {
      const acts = log ? await library.verdicts(photo.id) : undefined;
      await print(json ? `${JSON.stringify({ ...photo, log: acts })}\n` : describe(photo, acts));
    }
  });
}

function renaming(text: string): Review["rename"] {
  const [, from, to] = /^([^=]+)=(.+)$/s.exec(text) ?? [];
  if (!to) throw new InvalidArgumentError("expected two words with = between them, such as dog=Rex");
  return { from, to };
}

function describe({ path, tags }: CataloguedPhoto, acts: Act[] = []): string {
  const rows = tags.map(({ name, confidence, reviewed }) => [name, reviewed ? "accepted" : percent(confidence)]);
  const said = acts.map(({ at, act, tag, to, source, place, from, undone }) => [
    `${at.slice(0, 19).replace("T", " ")} UTC`,
    `${act} ${tag.name}${to ? ` to ${to.name}` : ""}`,
    [place ? `found removed from ${place}` : source, from && "on an earlier version", undone && "undone"]
      .filter(Boolean)
      .join(", "),
  ]);
  return `${printable(path)}\n${table(rows, [], "  ") || "  (no tags)\n"}${table(said, [], "    ")}`;
}
