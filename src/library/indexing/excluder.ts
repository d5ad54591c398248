import { dirname, isAbsolute } from "node:path";
import { identityOf, realPathOf, statOf } from "../../base/files.js";
import { excluder } from "../../tagger/decode/find.js";
import { allExcludedBy, type Source } from "../catalogue/sources.js";
import { isWithin } from "../keywords/settings.js";
import type { FolderState } from "../sources/folders.js";

/** A source is known by its real path, and a whole path may be given through a link to it. */
export async function withRealPaths(globs: readonly string[]): Promise<string[]> {
  return [...new Set([...globs, ...(await Promise.all(globs.filter(isAbsolute).map(realPathOf)))])];
}

/** Tells whether some sources leave out a path, or a folder above it but below any that were `named`. */
export async function excluderOf(
  sources: readonly Source<FolderState>[],
): Promise<(path: string, named?: readonly string[]) => boolean> {
  const excluding = sources.filter(({ state }) => state.exclude?.length);
  const tests = await Promise.all(
    excluding.map(async ({ location, state }) => {
      const matches = excluder(await withRealPaths(state.exclude ?? []));
      return (path: string) => path !== location && isWithin(path, location) && matches(path);
    }),
  );
  const { excluded } = allExcludedBy(excluding.map(({ state }) => state));
  const isExcluded = (path: string, named: readonly string[] = []): boolean =>
    tests.length > 0 &&
    !named.includes(path) &&
    path !== dirname(path) &&
    (tests.some((test) => test(path)) || identityOf(statOf(path)) in excluded || isExcluded(dirname(path), named));
  return isExcluded;
}
