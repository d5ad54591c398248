import { DEFAULT_LIMIT, DEFAULT_MIN_CONFIDENCE } from "../base/options/options.js";
import type { ScoreQuery } from "./score/bag-scorer.js";
import type { ReadyVocabulary } from "./score/vocabularies.js";
import type { SelectOptions } from "./select/types.js";
import type { ChoiceOptions } from "./types.js";

/** What is asked of one bag. Tags are named by their place among the vocabulary's entries. */
export interface TagRequest extends SelectOptions, ScoreQuery {
  /** Asks for `shortlist`. */
  explain?: boolean;
}

export function requestOf(
  { limit, minConfidence, select, seed, scores }: ChoiceOptions,
  words?: ReadyVocabulary,
): TagRequest {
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
