import { z } from "zod";
import { checkOptions } from "../base/options/options.js";
import { UNDO_OPTIONS } from "../library/keywords/write/undo.js";
import { WRITE_OPTIONS } from "../library/keywords/write/write.js";
import type { ServerOptions } from "./types.js";

const DAY_MS = 86_400_000;
const duration = (least: number) => {
  const expected = `a number of milliseconds from ${least} to ${DAY_MS}`;
  return z.number(expected).min(least, expected).max(DAY_MS, expected);
};
const { root, minConfidence, reviewedOnly, dryRun, signal, onFile: callback } = WRITE_OPTIONS;

const SERVER_OPTIONS = {
  album: z.string("an album's name or id").min(1, "an album's name or id"),
  ...{ timeoutMs: duration(1), retryDelayMs: duration(0), settleMs: duration(0), pageSize: z.int().min(1).max(1000) },
  ...{ dryRun, signal, onAsset: callback, onProgress: callback },
};

export const IMMICH_OPTIONS = { ...SERVER_OPTIONS, root, minConfidence, reviewedOnly, rewrite: dryRun };
export const IMMICH_WATCH_OPTIONS = { ...IMMICH_OPTIONS, intervalMs: duration(1) };
export const IMMICH_UNDO_OPTIONS = { ...SERVER_OPTIONS, tag: UNDO_OPTIONS.tag, run: UNDO_OPTIONS.run };

/** The key and the address are checked where they are used, by code that never quotes them. */
export function checked<Options extends ServerOptions>(options: Options, schemas: Record<string, z.ZodType>): Options {
  return checkOptions(options, { ...schemas, url: z.unknown(), apiKey: z.unknown() });
}

/** What the key must be allowed. Each kind of run adds its own. */
export function permissionsFor({ album, dryRun }: ServerOptions, writing: string[]): string[] {
  return ["user.read", "asset.read", "tag.read", ...(album ? ["album.read"] : []), ...(dryRun ? [] : writing)];
}
