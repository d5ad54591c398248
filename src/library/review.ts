import type { Catalogue } from "../catalogue/catalogue.js";
import type { CataloguedPhoto, Verdict } from "../catalogue/records.js";
import type { Word } from "../catalogue/tags.js";
import { CHOICE_OPTIONS } from "../config/options.js";
import type { Tag } from "../core/records.js";
import { loadWords } from "../tagger/vocabularies.js";
import { listWords } from "../vocabulary/export.js";
import { keywordAt, pathOf } from "../vocabulary/keyword.js";
import { keyOf } from "../vocabulary/words.js";
import type { Context } from "./context.js";

/** Tags are named by id, name or alias. A new word may be a path, `pets|Rex`. */
export interface Review {
  /** Tags to keep through every retag, whether or not they were chosen. */
  accept?: readonly string[];
  /** Tags never to give these photos, nor any kind of them. */
  reject?: readonly string[];
  /** Tags whose verdict is taken back. */
  reset?: readonly string[];
}

export const REVIEW_OPTIONS = { accept: CHOICE_OPTIONS.tags, reject: CHOICE_OPTIONS.tags, reset: CHOICE_OPTIONS.tags };
const VERDICTS: [keyof Review, Verdict | null][] = [
  ["reset", null],
  ["reject", "rejected"],
  ["accept", "accepted"],
];

/** Where a photo has `from`, it is rejected, and `to` is accepted with its box. */
export interface Renaming {
  from: string;
  to: string;
}

/** Records the owner's verdicts on some photos, all or none. */
export async function review(context: Context, photos: readonly CataloguedPhoto[], asked: Review): Promise<void> {
  const listed = await listWords((await loadWords(context.settings())).vocabulary);
  recordVerdicts(context.catalogue, listed, photos, asked);
}

/** `listed` has the vocabulary's words. */
export function recordVerdicts(
  { tags, pictures, database }: Catalogue,
  listed: readonly Word[],
  photos: readonly CataloguedPhoto[],
  asked: Review,
  renaming?: Renaming,
): void {
  const known = [...listed, ...tags.words().values()];
  const finder = (option: string, word: string) => {
    const { path } = keywordAt(option, pathOf(word));
    const [name, ...parents] = path.toReversed();
    const own = { id: path.join("|"), name, parents, aliases: [] };
    const fallback = { ...(named(known, path) ?? own), confidence: 1, box: null };
    return (present: readonly Tag[]): Tag =>
      named(present, path) ?? present.find(({ id }) => id === fallback.id) ?? fallback;
  };
  const verdicts = VERDICTS.flatMap(([option, verdict]) =>
    (asked[option] ?? []).map((word) => ({ verdict, find: finder(option, word) })),
  );
  const [findOld, findNew] = renaming ? [finder("rename", renaming.from), finder("rename", renaming.to)] : [];
  database.transaction(() => {
    for (const { fingerprint, tags: shown } of photos) {
      const picture = pictures.find(fingerprint);
      const corrected = tags.corrections(fingerprint).map(({ tag }) => tag);
      const present = [...(picture === undefined ? [] : tags.chosenFor(picture)), ...corrected];
      for (const { verdict, find } of verdicts) tags.correct(fingerprint, find(present), verdict);
      const [old, renamed] = [findOld?.(shown), findNew?.(present)];
      if (!old || !renamed || !shown.some(({ id }) => id === old.id)) continue;
      tags.correct(fingerprint, old, "rejected");
      tags.correct(fingerprint, { ...renamed, box: old.box }, "accepted");
    }
  });
}

function named<Named extends Word>(tags: readonly Named[], path: readonly string[]): Named | undefined {
  const [name, ...parents] = path.map(keyOf).reverse();
  const fitting = tags.filter((tag) => parents.every((parent) => tag.parents.map(keyOf).includes(parent)));
  return (
    tags.find(({ id }) => id === path.join("|")) ??
    fitting.find((tag) => keyOf(tag.name) === name) ??
    fitting.find(({ aliases }) => aliases.some((alias) => keyOf(alias) === name))
  );
}
