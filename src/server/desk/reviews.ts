import { randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import type { Catalogue } from "../../catalogue/catalogue.js";
import type { Correction } from "../../catalogue/records.js";
import { RecentMap } from "../../core/recent-map.js";
import { recordVerdicts } from "../../library/review.js";
import { keyOf } from "../../vocabulary/words.js";
import { readablePhoto, withRejected } from "../photo.js";
import {
  KEPT_REVIEWS,
  type QueuePage,
  type QueueQuery,
  type ReviewReply,
  type ReviewRequest,
  type UndoneReview,
} from "../schemas/reviews.js";
import type { WordList } from "./word-list.js";

type Corrections = Map<string, Correction>;

/** Changes the verdicts on some pictures, and nothing else, in one transaction. */
export type Judging = <T>(fingerprints: string[], change: () => T) => T;

export function reviewDesk(catalogue: Catalogue, words: WordList, judging: Judging) {
  const { tags, photos } = catalogue;
  const undoable = new RecentMap<{ ids: number[]; changes: { before?: Correction; after?: Correction }[] }>(
    KEPT_REVIEWS,
  );
  const current = (ids: number[]) => [...photos.readable(ids)].map((photo) => withRejected(catalogue, photo));
  const placeOf = ({ fingerprint, tag }: Correction) => JSON.stringify([fingerprint, tag.id]);
  const correctionsOf = (pictures: readonly { fingerprint: string }[]): Corrections =>
    new Map(pictures.flatMap(({ fingerprint }) => tags.corrections(fingerprint)).map((each) => [placeOf(each), each]));

  return {
    queue({ tag, verdict, offset, limit }: QueueQuery): QueuePage {
      const known = [...tags.words()];
      const withId = known.filter(([, { id }]) => id === tag);
      const found = withId.length > 0 ? withId : known.filter(([, { name }]) => keyOf(name) === keyOf(tag));
      const rows = found.map(([row]) => row);
      const { total, doubts } = tags.leastCertain(rows, verdict, offset, limit);
      const items = doubts.flatMap(({ photo: id, ...doubt }) => current([id]).map((photo) => ({ photo, ...doubt })));
      return { total, offset, items };
    },

    async review({ photos: asked, rename, ...verdicts }: ReviewRequest): Promise<ReviewReply> {
      const [ids, listed] = [[...new Set(asked)], await words.listed()];
      const found = ids.map((id) => readablePhoto(catalogue, id));
      const changes = judging(
        found.map(({ fingerprint }) => fingerprint),
        () => {
          const before = correctionsOf(found);
          recordVerdicts(catalogue, listed, found, verdicts, rename);
          const after = correctionsOf(found);
          return [...new Set([...before.keys(), ...after.keys()])]
            .map((place) => ({ before: before.get(place), after: after.get(place) }))
            .filter((change) => !isDeepStrictEqual(change.before, change.after));
        },
      );
      const id = randomUUID();
      undoable.set(id, { ids, changes });
      return { id, photos: current(ids) };
    },

    /** A verdict that has been changed again since is left as it is. Undefined if there is no such review. */
    undoReview(id: string): UndoneReview | undefined {
      const review = undoable.get(id);
      if (!review) return undefined;
      const changes = review.changes.map((change) => ({
        ...change,
        either: (change.before ?? change.after) as Correction,
      }));
      judging(
        changes.map(({ either }) => either.fingerprint),
        () => {
          for (const { before, after, either } of changes) {
            if (!isDeepStrictEqual(correctionsOf([either]).get(placeOf(either)), after)) continue;
            tags.correct(either.fingerprint, either.tag, before?.verdict ?? null, before?.at);
          }
        },
      );
      undoable.delete(id);
      return { photos: current(review.ids) };
    },
  };
}
