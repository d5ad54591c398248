import * as kind from "../base/options/kinds.js";
import type { OptionsOf } from "../base/options/option.js";
import type { IndexProgress } from "../library/context/types.js";
import { UNDO_OPTIONS, WRITE_SETTINGS } from "../library/keywords/options.js";
import type { AssetChange } from "./types.js";

const DAY_MS = 86_400_000;
const milliseconds = (min: number) => kind.duration("milliseconds", min, DAY_MS);

const CONNECTION_OPTIONS = {
  apiKey: kind.unchecked<string>(),
  /** For one request, to the end of its reply. The default is a minute. */
  timeoutMs: milliseconds(1),
  /** The wait before the first retry, which doubles with each. The default is 500. */
  retryDelayMs: milliseconds(0),
  signal: kind.signal,
};
export interface ConnectionOptions extends OptionsOf<typeof CONNECTION_OPTIONS, "apiKey"> {}

export const SERVER_OPTIONS = {
  ...CONNECTION_OPTIONS,
  /** The address of the server, of its API or of one of its pages. */
  url: kind.unchecked<string>().flag("<url>", "the address at which you open Immich", { required: true }),
  /** Only the assets in this album, given by its name or its id. */
  album: kind.text("an album's name or id").flag("<name>", "only this album, by its name or its id"),
  /** Changes nothing in Immich. The catalogue is still brought up to date with it. */
  dryRun: kind.boolean.switch("show the difference, and change nothing in Immich"),
  /** The wait between writing tags and reading them back. The default is 2000. */
  settleMs: milliseconds(0),
  /** Called for each asset but those that need nothing. A promise is waited for. */
  onAsset: kind.callback<(change: AssetChange) => unknown>(),
  onProgress: kind.callback<(progress: IndexProgress) => void>(),
  // Accepted, but kept out of the published types.
  ...({ pageSize: kind.wholeNumber(1, 1000) } as object),
};
export interface ServerOptions extends OptionsOf<typeof SERVER_OPTIONS, "url" | "apiKey"> {
  /** @internal Tests page through a few assets. */
  pageSize?: number;
}

export const IMMICH_OPTIONS = {
  ...SERVER_OPTIONS,
  /** The tag that ours go under, or false for none. The default is `fewtags`. */
  root: WRITE_SETTINGS.root.flag("<tag>", "the tag that ours go under (default: fewtags)"),
  /** Leaves out less confident tags, unless the owner accepted them. */
  minConfidence: WRITE_SETTINGS.minConfidence,
  /** Only the tags that the owner accepted. */
  reviewedOnly: kind.boolean.switch("only the tags that you accepted"),
  /** Also writes the tags that were reported as `missing`. */
  rewrite: kind.boolean.switch("also write the tags that were reported as missing"),
};
export interface ImmichOptions extends ServerOptions, OptionsOf<typeof IMMICH_OPTIONS, "url" | "apiKey"> {}

export const IMMICH_WATCH_OPTIONS = {
  ...IMMICH_OPTIONS,
  /** The wait between two looks at the server. The default is a minute. */
  intervalMs: milliseconds(1),
};
export interface ImmichWatchOptions extends ServerOptions, OptionsOf<typeof IMMICH_WATCH_OPTIONS, "url" | "apiKey"> {}

export const IMMICH_UNDO_OPTIONS = {
  ...SERVER_OPTIONS,
  /** Only these tags, each by its name, its id or its whole path. */
  tag: UNDO_OPTIONS.tag.flag("<a,b>", "with --undo, only these tags"),
  /** Only what this run added. */
  run: UNDO_OPTIONS.run.flag("<id>", "with --undo, only what one run added; fewtags journal lists them"),
};
export interface ImmichUndoOptions extends ServerOptions, OptionsOf<typeof IMMICH_UNDO_OPTIONS, "url" | "apiKey"> {}

/** What the key must be allowed. Each kind of run adds its own. */
export function permissionsFor({ album, dryRun }: ServerOptions, writing: string[]): string[] {
  return ["user.read", "asset.read", "tag.read", ...(album ? ["album.read"] : []), ...(dryRun ? [] : writing)];
}
