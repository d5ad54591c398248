import { basename } from "node:path";
import { exists, writeWhole } from "../files.js";
import type { Graph } from "./graph.js";

export async function isCached(path: string): Promise<boolean> {
  return (await exists(path)) && (await exists(`${path}.weights`));
}

/** Builds a graph and saves it at `path`, with its weights beside it, unless it is there already. */
export async function cacheGraph(path: string, build: () => Graph): Promise<void> {
  if (await isCached(path)) return;
  const { model, weights } = build().serialise(`${basename(path)}.weights`);
  await writeWhole(`${path}.weights`, weights);
  await writeWhole(path, model);
}
