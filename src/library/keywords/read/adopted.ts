import type { Lists } from "../../../base/exif/metadata.js";
import type { Written } from "../../catalogue/journal.js";
import { NESTED_FIELDS, SEPARATORS } from "../record/record.js";

/** The run of a keyword that the journal had no record of. */
export const UNKNOWN_RUN = "unknown";

/** The keywords under some roots, which are ours even if the journal that knew them is lost. */
export function adoptedFrom(lists: Lists, roots: readonly string[]): Written[] {
  const paths = NESTED_FIELDS.flatMap((field) => {
    const [values, separator] = [lists[field] ?? [], SEPARATORS[field] as string];
    // Where the root stands alone, an application has listed the levels above each keyword.
    const isLevel = (value: string, root: string) =>
      values.includes(root) && values.some((other) => other.startsWith(value + separator));
    return values
      .map((value) => ({ value, path: value.split(separator) }))
      .filter(
        ({ value, path }) =>
          roots.includes(path[0]) && path.length > 1 && path.every(Boolean) && !isLevel(value, path[0]),
      )
      .map(({ path }) => path);
  });
  return [...new Map(paths.map((path) => [path.join("|"), path])).values()].map((path) => {
    const [name, ...parents] = path.slice(1).reverse();
    const tag = { id: path.slice(1).join("|"), name, confidence: 1, box: null, parents, aliases: [] };
    return { tag, path, rooted: true, run: UNKNOWN_RUN, values: {}, adopted: true };
  });
}
