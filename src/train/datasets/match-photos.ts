import { resolve } from "node:path";
import { datasetError, quoted } from "./rows.js";

/** Of a path's parts, the most that are compared. It keeps the work linear in the path's length. */
const MAX_PARTS = 16;

/** `a/b/c.jpg`, `b/c.jpg`, `c.jpg`. */
function suffixesOf(path: string): string[] {
  const parts = path
    .normalize()
    .split(/[\\/]/)
    .filter((part) => part && part !== ".")
    .slice(-MAX_PARTS);
  return parts.map((_, start) => parts.slice(start).join("/"));
}

/**
 * The rows that speak of each `wanted` path: by resolved path, else by the longest shared suffix.
 * `others` compete for rows, so that `train/1.jpg` is never taken for `test/1.jpg`.
 */
export function matchPhotos<Row extends { image: string; place: string }>(
  rows: Row[],
  folder: string,
  wanted: string[],
  others: string[],
): Row[][] {
  const isWanted = new Set(wanted);
  const known = new Set([...wanted, ...others]);
  // Two paths are enough to show that a suffix is ambiguous, and the wanted ones come first.
  const pathsBySuffix = new Map<string, string[]>();
  for (const path of known) {
    for (const suffix of suffixesOf(path))
      pathsBySuffix.set(suffix, [...(pathsBySuffix.get(suffix) ?? []), path].slice(0, 2));
  }
  const candidatesOf = (image: string) => {
    const exact = [...new Set([resolve(folder, image), resolve(image)])].filter((path) => known.has(path));
    if (exact.length > 0) return { paths: exact, matchLength: Number.POSITIVE_INFINITY };
    const suffix = suffixesOf(image).find((each) => pathsBySuffix.has(each)) ?? "";
    return { paths: pathsBySuffix.get(suffix) ?? [], matchLength: suffix.length };
  };
  const matches = new Map<string, { matchLength: number; rows: Row[] }>();
  for (const row of rows) {
    const { paths, matchLength } = candidatesOf(row.image);
    if (!paths.some((path) => isWanted.has(path))) continue;
    if (paths.length > 1)
      throw datasetError(row.place, `${quoted(row.image)} may be ${paths.join(" or ")}; give more of its path`);
    const match = matches.get(paths[0]);
    if (!match || matchLength > match.matchLength) matches.set(paths[0], { matchLength, rows: [row] });
    else if (matchLength === match.matchLength) match.rows.push(row);
  }
  return wanted.map((path) => {
    const { matchLength, rows = [] } = matches.get(path) ?? {};
    const conflicting =
      Number.isFinite(matchLength) && rows.find(({ image }) => resolve(image) !== resolve(rows[0].image));
    if (conflicting)
      throw datasetError(
        conflicting.place,
        `both ${quoted(rows[0].image)} and ${quoted(conflicting.image)} may be ${path}`,
      );
    return rows;
  });
}
