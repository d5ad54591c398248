import type { Tag } from "../base/records.js";
import type { Location } from "./mil/boxes.js";
import type { ChoiceOptions } from "./types.js";
import type { ReadyVocabulary } from "./vocabularies.js";

export const DEFAULT_LIMIT = 7;
export const DEFAULT_MIN_CONFIDENCE = 0.65;

/** What is asked of one bag. Tags are named by their place among the vocabulary's entries. */
export interface Request {
  limit: number;
  minConfidence: number;
  select: "diverse" | "top" | "sample";
  seed?: number;
  /** Asks for `confidences`. */
  scores?: boolean;
  /** Asks for `wholePhoto`. */
  baseline?: boolean;
  /** Asks for `shortlist`. */
  explain?: boolean;
  /** Entries to find in the photo, whether or not they are chosen. */
  locate?: number[];
}

/** Why a tag was kept or dropped. `because` is the id of the tag that decided it. */
export interface Verdict {
  outcome:
    | "kept"
    | "unlikely"
    | "blocked"
    | "person"
    | "outdone"
    | "unsure"
    | "same-path"
    | "redundant"
    | "dull"
    | "not-drawn"
    | "limit";
  because?: string;
}

export interface ShortlistRow extends Verdict {
  id: string;
  name: string;
  confidence: number;
  /** Standardised scores. */
  whole: number;
  bestRegion: number;
}

export interface Judgement {
  tags: Tag[];
  /** The entries of `tags`. */
  chosen: number[];
  confidences?: Float64Array;
  /** Each entry's cosine with the whole photo: what a plain zero-shot tagger ranks by. */
  wholePhoto?: Float64Array;
  shortlist?: ShortlistRow[];
  /** In the order of `locate`, each with its score for every patch. */
  locations: (Location & { patches: Float32Array; confidence: number })[];
}

export function requestOf(
  { limit, minConfidence, select, seed, scores }: ChoiceOptions,
  words?: ReadyVocabulary,
): Request {
  // A head's threshold suits a vocabulary that is mostly its own.
  const entries = words?.head ? words.vocabulary.entries.filter(({ learned }) => learned !== "added") : [];
  const isOwn = entries.filter(({ trained }) => trained).length * 2 > entries.length;
  const headDefault = isOwn ? words?.head?.minConfidence : undefined;
  return {
    limit: limit ?? DEFAULT_LIMIT,
    minConfidence: minConfidence ?? headDefault ?? DEFAULT_MIN_CONFIDENCE,
    select: select ?? "diverse",
    seed,
    scores,
  };
}
