import * as kind from "../../base/options/kinds.js";
import { type OptionsOf, pick } from "../../base/options/option.js";
import type { Failure, IndexProgress } from "../context/types.js";
import type { Finding } from "../keywords/changes.js";
import { CHANGE_OPTIONS } from "../keywords/options.js";
import type { Measures } from "./cross-validate.js";

export type { Measures };

/** `done` of `total` have been through a stage: photos, or words while fitting. Later releases may add stages. */
export interface LearnProgress {
  stage: IndexProgress["stage"] | "reading" | "scoring" | "fitting";
  done: number;
  total: number;
}

export const LEARN_OPTIONS = {
  /** Decides which photos are sampled and held out together. Default 0. */
  seed: kind.seed.flag("<n>", "the same seed gives the same result (default: 0)").api(),
  /** Reports what would be learned, and saves no head. */
  dryRun: CHANGE_OPTIONS.dryRun.switch("say what would be learned, but save no head and retag nothing"),
  onProgress: kind.callback<(progress: LearnProgress) => void>(),
  onFailure: kind.callback<(failure: Failure) => void>(),
  signal: kind.signal,
};
export interface LearnOptions extends OptionsOf<typeof LEARN_OPTIONS> {
  /** @internal */
  onFinding?: (finding: Finding) => void;
}

export const UNLEARN_OPTIONS = pick(LEARN_OPTIONS, "onProgress", "signal");
export type UnlearnOptions = OptionsOf<typeof UNLEARN_OPTIONS>;

export interface UnlearnReport {
  /** The learned head that is no longer used, whose file stays; null if there was none. */
  dropped: string | null;
  /** Pictures. */
  retagged: number;
}

interface Counted {
  /** A path, such as `Pets|Rex`, or the id of a word of the vocabulary. */
  word: string;
  /** Whether the word is to be given more often, or less. */
  effect: "give" | "withhold";
  /** Different pictures. */
  examples: number;
  rejections: number;
}

export interface LearnedWord extends Counted {
  /** False when what was learned before is as good, and stays. */
  changed: boolean;
  /** On held-out photos. Null for a word that stays because its photos could not be read. */
  before: Measures | null;
  after: Measures | null;
}

export interface LeftOutWord extends Counted {
  /** Later releases may add reasons. */
  reason: "too-few" | "date" | "not-visible" | "no-gain" | "blocked" | "invalid" | "too-many-words";
}

export interface LearnReport {
  /** Whether the new head is better than the old one, or than none. */
  improved: boolean;
  /** The new head's path; null when the old one is kept, and in a dry run. */
  head: string | null;
  /** Different pictures: all, those with a keyword of the owner's, those whose files could not be read, and those used. */
  pictures: { total: number; keyworded: number; unread: number; sampled: number };
  /** Held-out mistakes, over all the words. */
  mistakes: { before: number; after: number };
  words: LearnedWord[];
  leftOut: LeftOutWord[];
  /** Words of the old head that the library no longer bears out. */
  forgotten: string[];
  failures: Failure[];
  /** Each file that was found without some of our keywords. */
  findings?: Finding[];
}
