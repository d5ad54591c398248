import type { ErrorRecord } from "../base/errors.js";
import type { IndexReport } from "../library/context/types.js";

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
