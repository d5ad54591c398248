import type { Context } from "../context/context.js";
import type { IndexOptions } from "../context/options.js";
import { remembered } from "../context/settings.js";
import type { Failure } from "../context/types.js";
import { adoptSettings } from "../indexing/adopt-settings.js";
import { applyChanges, emptyReport, indexFolders } from "../indexing/indexer.js";
import { describeFinding, type Finding } from "../keywords/changes.js";
import { isLearned } from "./head.js";
import { learn } from "./learn.js";
import type { LearnOptions, LearnReport, UnlearnOptions, UnlearnReport } from "./types.js";

/** The catalogue's setting for the head that it remembered before it learned one, or null. */
const HEAD_BEFORE = "headBeforeLearning";

/** Indexes, learns, and adopts a better head. If the retagging is cut short, the next index finishes it. */
export async function learnAndRetag(
  context: Context,
  folders: readonly string[],
  options: LearnOptions,
): Promise<LearnReport> {
  const failures: Failure[] = [];
  const findings: Finding[] = [];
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
    onFinding(finding) {
      findings.push(finding);
      for (const line of describeFinding(finding)) context.notice(line);
    },
  });
  if (report.head) {
    const { head } = remembered(context.catalogue);
    if (!isLearned(head)) context.catalogue.setSetting(HEAD_BEFORE, head ?? null);
    await retag(context, { ...listeners, head: report.head });
  }
  return { ...report, failures, findings };
}

/** Goes back to the head that the catalogue had before it learned one, or to none, and keeps its other settings. */
export async function unlearn(context: Context, options: UnlearnOptions): Promise<UnlearnReport> {
  const { head, ...others } = remembered(context.catalogue);
  if (!isLearned(head)) return { dropped: null, retagged: 0 };
  const before = context.catalogue.setting<string | null>(HEAD_BEFORE) ?? undefined;
  return { dropped: head, retagged: await retag(context, { ...options, ...others, head: before, defaults: true }) };
}

async function retag(context: Context, options: IndexOptions): Promise<number> {
  const { updater, untagged } = await adoptSettings(context, options);
  const report = emptyReport();
  await applyChanges(updater, [], untagged, options, report);
  return report.retagged;
}
