import { Command } from "commander";
import { REVIEW_OPTIONS, type Review } from "../library/review.js";
import { flagsOf, listed, withConfigFlag } from "./options.js";
import { percent, print, printable, table } from "./output.js";
import { withCatalogueFlag, withLibrary } from "./with-library.js";

export function reviewCommand(): Command {
  const command = new Command("review")
    .description("show catalogued photos' tags, and correct them")
    .argument("<photo...>")
    .option("--accept <a,b>", 'keep these tags, or add them; "pets|Rex" puts Rex under pets', listed)
    .option("--reject <a,b>", "never give these tags, nor any kind of them", listed)
    .option("--reset <a,b>", "take back what was said of these tags", listed)
    .option("--json", "print one line of JSON a photo");
  return withConfigFlag(withCatalogueFlag(command)).action(async (paths: string[], { json }: { json?: boolean }) => {
    const verdicts = flagsOf<Review>(command, REVIEW_OPTIONS);
    for (const photo of await withLibrary(command, false, (library) => library.review(paths, verdicts))) {
      const rows = photo.tags.map(({ name, confidence, reviewed }) => [
        name,
        reviewed ? "accepted" : percent(confidence),
      ]);
      await print(
        json ? `${JSON.stringify(photo)}\n` : `${printable(photo.path)}\n${table(rows, [], "  ") || "  (no tags)\n"}`,
      );
    }
  });
}
