import { z } from "zod";
import { queryInteger } from "../../base/options/api-fields.js";
import * as kind from "../../base/options/kinds.js";
import { Option, type OptionsOf } from "../../base/options/option.js";

const MAX_TEXT_LENGTH = 500;
const example = z.union([z.int(), z.string(), z.instanceof(Uint8Array)]);

export const SEARCH_OPTIONS = {
  /** Such as `dog and (beach or lake) and not person`. A parent finds its descendants. */
  tags: new Option(z.string(), "a query").api(z.string().describe("Such as `dog and (beach or lake) and not person`.")),
  /** Any description, in any language, or a private word that `learn` has learned. */
  text: new Option(z.string().trim().min(1).max(MAX_TEXT_LENGTH), `a description of 1 to ${MAX_TEXT_LENGTH} characters`)
    .flag("<words>", "rank by any description")
    .api(z.string().describe("Ranks by a description.")),
  /** An example: a photo's id, a path, or a file's bytes. */
  like: new Option<number | string | Uint8Array>(example, "a photo's id, a path or a file's bytes")
    .flag("<photo>", "rank by likeness to a photo")
    .api(queryInteger(1).describe("Ranks by likeness to the photo with this id.")),
  /** Only photos in these folders. */
  folders: new Option<readonly string[]>(z.array(z.string()), "a list of folders"),
  /** By default all, or for `text` and `like` 20. */
  limit: kind.count.flag("<n>", "the most photos (default: all, or 20 with --text or --like)"),
  offset: kind.wholeNumber(0),
};
/** With none of `tags`, `text` and `like`, every photo is found. `tags` narrows what the other two rank. */
export interface SearchOptions extends OptionsOf<typeof SEARCH_OPTIONS> {}
