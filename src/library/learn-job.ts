import { adoptSettings } from "./adopt.js";
import type { Context } from "./context.js";
import { applyChanges, emptyReport, indexFolders } from "./indexer.js";
import { learn } from "./learn.js";
import type { LearnOptions, LearnReport } from "./learn-types.js";
import type { Failure } from "./types.js";

/** Indexes, learns, and adopts a better head. If the retagging is cut short, the next index finishes it. */
export async function learnAndRetag(
  context: Context,
  folders: readonly string[],
  options: LearnOptions,
): Promise<LearnReport> {
  const failures: Failure[] = [];
  const onFailure = (failure: Failure) => {
    failures.push(failure);
    options.onFailure?.(failure);
  };
  // The seed is left behind, since an index would remember it as the seed of --select sample.
  const listeners = { signal: options.signal, onProgress: options.onProgress, onFailure };
  await indexFolders(context, folders, listeners);
  const report = await learn(context.catalogue, await context.fittingEngine(), context.settings(), {
    ...options,
    onFailure,
  });
  if (report.head) {
    const { updater, untagged } = await adoptSettings(context, { ...listeners, head: report.head });
    await applyChanges(updater, [], untagged, listeners, emptyReport());
  }
  return { ...report, failures };
}
