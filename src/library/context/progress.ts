import type { Catalogue } from "../catalogue/catalogue.js";

interface SharedProgress {
  stage: string;
  done: number;
  total: number;
  atMs: number;
}

const [EVERY_MS, STALE_MS] = [1000, 10_000];

/** Gives a function to call for each photo that is done, which now and then tells other processes. */
export function sharingProgress(catalogue: Catalogue, stage: string, total: number): () => void {
  const progress: SharedProgress = { stage, done: 0, total, atMs: Date.now() };
  return () => {
    progress.done++;
    if (Date.now() - progress.atMs < EVERY_MS) return;
    progress.atMs = Date.now();
    catalogue.setSetting("progress", progress);
  };
}

/** What a run has lately told. */
export function sharedProgress(catalogue: Catalogue): SharedProgress | undefined {
  const progress = catalogue.setting<SharedProgress>("progress");
  return progress && Date.now() - progress.atMs < STALE_MS ? progress : undefined;
}
