// The thread that does the server's jobs, one at a time, and watches its folders.
import { workerData } from "node:worker_threads";
import type { TaggerEvent } from "../../base/records.js";
import { emit, serve } from "../../base/rpc/serve.js";
import type { AssetChange } from "../../immich/types.js";
import type { Failure } from "../../library/context/types.js";
import { indexFolders } from "../../library/indexing/indexer.js";
import { whenChanged } from "../../library/indexing/watch.js";
import type { FileChange } from "../../library/keywords/changes.js";
import type { UndoOptions } from "../../library/keywords/options.js";
import { Library } from "../../library/library.js";
import { isAbsent } from "../../library/sources/folders.js";
import { Engine } from "../../tagger/engine.js";
import { immichAccess } from "../access/immich-access.js";
import type { Setup } from "../options.js";
import type { JobRequest, Progress } from "../schemas/jobs.js";

export type JobEvent =
  | TaggerEvent
  | { type: "progress"; progress: Progress }
  | { type: "file"; change: FileChange }
  | { type: "failure"; failure: Failure };

/** `watch` indexes the folders that the server was started with. */
export type JobCommand = JobRequest | { type: "watch" };

const PROGRESS_EVERY_MS = 100;

const setup: Setup = workerData;
const tell = emit<JobEvent>;
const watching = new AbortController();
const notice = (message: string) => tell({ type: "notice", message });
// Each change yields the means to watch folders, which the index that follows uses.
const changes = whenChanged(async (onFolder) => onFolder, notice, watching.signal);
let onFolder: ((path: string) => void) | undefined;
/** Until they are the catalogue's. After that, another process may change them. */
let firstOptions = { ...setup.settings, exclude: setup.exclude };
let current: AbortController | undefined;

async function perform(library: Library, order: JobCommand, signal: AbortSignal) {
  let toldMs = 0;
  const listeners = {
    signal,
    onFailure: (failure: Failure) => tell({ type: "failure", failure }),
    onProgress(progress: Progress) {
      if (progress.done < progress.total && performance.now() - toldMs < PROGRESS_EVERY_MS) return;
      toldMs = performance.now();
      tell({ type: "progress", progress });
    },
  };
  const onFile = (change: FileChange) => tell({ type: "file", change });
  switch (order.type) {
    case "watch": {
      const { report } = await library.job(signal, (context) =>
        indexFolders(context, setup.folders, { ...firstOptions, ...listeners }, onFolder),
      );
      firstOptions = { exclude: undefined };
      return report;
    }
    case "index":
      return library.index([], listeners);
    case "learn":
      return library.learn([], { seed: order.seed, dryRun: order.dryRun, ...listeners });
    case "write": {
      const { type: _, ...options } = order;
      return library.write([], { ...options, onFile }, listeners);
    }
    case "undo": {
      const { type: _, ...options } = order;
      return undo(library, { ...options, onFile, signal }, listeners.onFailure);
    }
  }
}

/** Undoes a run of `fewtags immich` there, and anything else in the folders that can be reached. */
async function undo(library: Library, { onFile, ...options }: UndoOptions, onFailure: (failure: Failure) => void) {
  if ((await library.runs()).some((run) => run.id === options.run && run.for === "immich-server")) {
    const { undoImmich } = await import("../../immich/jobs.js");
    const access = await library.job(options.signal, async ({ catalogue }) => immichAccess(catalogue, setup.immich));
    const onAsset = (change: AssetChange) =>
      onFile?.({ ...(change.status === "updated" ? { ...change, copied: [] } : change), file: change.photo });
    const { findings, ...counts } = await undoImmich(library, { ...options, ...access, onAsset });
    const rejections = findings.filter(({ rejected }) => rejected.length > 0);
    return {
      deleted: 0,
      ...counts,
      findings: rejections.map(({ photo, rejected }) => ({ photo, file: photo, rejected, lost: [] })),
    };
  }
  const folders: string[] = [];
  for (const { kind, location } of (await library.status()).sources) {
    if (kind !== "folder") continue;
    if (!(await isAbsent(location))) folders.push(location);
    else onFailure({ path: location, error: { code: "FILE_NOT_FOUND", message: "it is missing or empty" } });
  }
  return library.undo(folders, { ...options, onFile });
}

const functions = {
  /** Each job has a library of its own, so that no model is held between jobs. */
  async run(order: JobCommand): Promise<object> {
    current = new AbortController();
    const { signal } = current;
    const library = await Library.open({ ...setup.library, onEvent: tell }, (machine) =>
      Engine.open({ ...machine, signal }),
    );
    return perform(library, order, signal).finally(() => library.close());
  },

  cancel: () => current?.abort(),

  /** Answers at once the first time, and then when the folders have changed. False when the watch is over. */
  async changed(): Promise<boolean> {
    const next = await changes.next();
    onFolder = next.done ? undefined : next.value;
    return !next.done;
  },

  stopWatching: () => watching.abort(),

  async close(): Promise<void> {
    await changes.return();
  },
};

export type JobFunctions = typeof functions;
serve(functions);
