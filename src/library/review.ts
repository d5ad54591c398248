import type { CataloguedPhoto, Verdict } from "../catalogue/records.js";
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

/** Records the owner's verdicts on some photos, all or none. */
export async function review(context: Context, photos: readonly CataloguedPhoto[], asked: Review): Promise<void> {
  const { tags, pictures, database } = context.catalogue;
  const listed = await listWords((await loadWords(context.settings())).vocabulary);
  const known = [...listed, ...tags.words().values()].map(({ id, name, parents, aliases }) => ({
    ...{ id, name, parents, aliases },
    ...{ confidence: 1, box: null },
  }));
  const verdicts = VERDICTS.flatMap(([option, verdict]) =>
    (asked[option] ?? []).map((word) => {
      const { path } = keywordAt(option, pathOf(word));
      const [name, ...parents] = path.toReversed();
      const own = { id: path.join("|"), name, confidence: 1, box: null, parents, aliases: [] };
      return { path, verdict, fallback: named(known, path) ?? own };
    }),
  );
  database.transaction(() => {
    for (const { fingerprint } of photos) {
      const picture = pictures.find(fingerprint);
      const corrected = tags.corrections(fingerprint).map(({ tag }) => tag);
      const present = [...(picture === undefined ? [] : tags.chosenFor(picture)), ...corrected];
      for (const { path, verdict, fallback } of verdicts) {
        tags.correct(
          fingerprint,
          named(present, path) ?? present.find(({ id }) => id === fallback.id) ?? fallback,
          verdict,
        );
      }
    }
  });
}

function named(tags: readonly Tag[], path: readonly string[]): Tag | undefined {
  const [name, ...parents] = path.map(keyOf).reverse();
  const fitting = tags.filter((tag) => parents.every((parent) => tag.parents.map(keyOf).includes(parent)));
  return (
    tags.find(({ id }) => id === path.join("|")) ??
    fitting.find((tag) => keyOf(tag.name) === name) ??
    fitting.find(({ aliases }) => aliases.some((alias) => keyOf(alias) === name))
  );
}
