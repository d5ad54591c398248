import type { Field, Lists, Metadata } from "../../../base/exif/metadata.js";
import type { Written } from "../../catalogue/journal.js";
import type { Match } from "./match.js";
import type { Place } from "./sidecars.js";

/** A file as it is now, with what in it is ours. Its `path` is real. */
export interface Surveyed extends Place, Match {
  metadata?: Metadata;
  ours: Record<Field, Set<string>>;
  /** Everything else. */
  theirs: Lists;
  /** Our copies of keywords that the owner has since deleted. They are among `ours`. */
  stale: Lists;
}

/** A photo's keywords, wherever they are. */
export interface Survey {
  fingerprint: string;
  /** In the order of their places, so the photo is first. */
  files: Surveyed[];
  /** Those that we may write to for this photo. */
  own: Surveyed[];
  /** Those that describe it: its own, and a shared sidecar. */
  about: Surveyed[];
  removed: Written[];
}
