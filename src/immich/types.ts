import type { ErrorRecord } from "../base/errors.js";
import type { IndexProgress, IndexReport } from "../library/context/types.js";
import type { ConnectionOptions } from "./connection.js";

/** What happened to one asset, or in a dry run what would. `photo` is its page. Later releases may add statuses. */
export type AssetChange =
  | { status: "updated"; photo: string; added: string[]; withdrawn: string[] }
  | { status: "failed"; photo: string; error: ErrorRecord };

/** What was inferred from one asset's tags. The lists hold tags' names. */
export interface AssetFinding {
  /** Its page. */
  photo: string;
  /** The owner took these off, so they count as rejected. */
  rejected: string[];
  /** All of ours went at once, or the owner spoke of these later. No verdict changes, and a run puts them back. */
  lost: string[];
  /** The tag itself was deleted, or Immich may have dropped it. No verdict changes, and `rewrite` puts them back. */
  missing: string[];
  /** We had taken these off, and they came back. They are still ours. */
  returned: string[];
}

export interface ServerOptions extends ConnectionOptions {
  /** The address of the server, of its API or of one of its pages. */
  url: string;
  /** Only the assets in this album, given by its name or its id. */
  album?: string;
  /** Changes nothing in Immich. The catalogue is still brought up to date with it. */
  dryRun?: boolean;
  /** The wait between writing tags and reading them back. The default is 2000. */
  settleMs?: number;
  /** Called for each asset but those that need nothing. A promise is waited for. */
  onAsset?: (change: AssetChange) => unknown;
  onProgress?: (progress: IndexProgress) => void;
  /** @internal Tests page through a few assets. */
  pageSize?: number;
}

export interface ImmichOptions extends ServerOptions {
  /** The tag that ours go under, or false for none. The default is `fewtags`. */
  root?: string | false;
  /** Leaves out less confident tags, unless the owner accepted them. */
  minConfidence?: number;
  /** Only the tags that the owner accepted. */
  reviewedOnly?: boolean;
  /** Also writes the tags that were reported as `missing`. */
  rewrite?: boolean;
}

export interface ImmichWatchOptions extends ImmichOptions {
  /** The wait between two looks at the server. The default is a minute. */
  intervalMs?: number;
}

export interface ImmichUndoOptions extends ServerOptions {
  /** Only these tags, each by its name, its id or its whole path. */
  tag?: string[];
  /** Only what this run added. */
  run?: string;
}

export interface ChangeCounts {
  /** Assets. */
  updated: number;
  failed: number;
  /** Tags, once for each asset. */
  added: number;
  withdrawn: number;
  /** Ours that the owner was found to have removed, which are now rejected. */
  rejected: number;
  /** Ours that were deleted as tags, or that Immich may have dropped. Only `rewrite` writes them again. */
  missing: number;
  findings: AssetFinding[];
}

export interface ImmichReport extends ChangeCounts {
  /** For undoing this run alone. Null if it added no tag, or was a dry run. */
  run: string | null;
  /** Assets that were passed over: those in the trash, other people's, and those that have no preview yet. */
  skipped: { trashed: number; others: number; waiting: number };
  index: IndexReport;
}

export interface ImmichUndoReport extends Omit<ChangeCounts, "added"> {
  /** Assets that are trashed, locked or deleted. A later undo reaches those that come back. */
  skipped: number;
  /** Tags that were left, since the owner may have added them. */
  doubtful: number;
}
