import { quoted } from "../base/quote.js";
import type { AssetFinding } from "../immich/types.js";
import { warn } from "./output.js";

/** Names each asset of which something was inferred, with the command that overrules it. */
export function showFindings(findings: readonly AssetFinding[]): void {
  for (const { photo, rejected, lost, missing, returned } of findings) {
    const review = (flag: string, names: string[]) =>
      `fewtags review ${quoted(photo)} --${flag} ${quoted(names.join())}`;
    if (rejected.length > 0)
      warn(
        `${photo} no longer has ${rejected.join(", ")}, which counts as your rejection. ` +
          `To take that back: ${review("reset", rejected)}`,
      );
    if (lost.length > 0)
      warn(
        `${photo} has lost ${lost.join(", ")}, perhaps as Immich read its file again. Your verdicts stand, and a run ` +
          `puts the tags back. If you meant it: ${review("reject", lost)}`,
      );
    if (missing.length > 0)
      warn(`${photo} is missing ${missing.join(", ")}. If that was not your doing, --rewrite puts them back.`);
    if (returned.length > 0)
      warn(
        `${photo} has ${returned.join(", ")} again, which fewtags had taken off and still counts as its own. ` +
          `If you want it there: ${review("accept", returned)}`,
      );
  }
}
