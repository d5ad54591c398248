import { randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import type { Catalogue } from "../../catalogue/catalogue.js";
import type { Correction } from "../../catalogue/records.js";
import { FewtagsError } from "../../core/errors.js";
import { RecentMap } from "../../core/recent-map.js";
import { recordVerdicts } from "../../library/review.js";
import { keyOf } from "../../vocabulary/words.js";
import type { QueuePage, QueueQuery, ReviewReply, ReviewRequest, UndoneReview } from "../schemas/reviews.js";
import { readablePhoto, withRejected } from "./photos.js";
import type { WordList } from "./word-list.js";

const KEPT_REVIEWS = 200;

type Corrections = Map<string, Correction>;

export function reviewDesk(catalogue: Catalogue, words: WordList) {
  const { tags, photos, database } = catalogue;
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
      const changes = database.transaction(() => {
        const found = ids.map((id) => readablePhoto(catalogue, id));
        const before = correctionsOf(found);
        recordVerdicts(catalogue, listed, found, verdicts, rename);
        const after = correctionsOf(found);
        return [...new Set([...before.keys(), ...after.keys()])]
          .map((place) => ({ before: before.get(place), after: after.get(place) }))
          .filter((change) => !isDeepStrictEqual(change.before, change.after));
      });
      const id = randomUUID();
      undoable.set(id, { ids, changes });
      return { id, photos: current(ids) };
    },

    /** A verdict that has been changed again since is left as it is. */
    undoReview(id: string): UndoneReview {
      const review = undoable.get(id);
      if (!review) {
        const kept = `the last ${KEPT_REVIEWS} can be undone, once each, until the server stops`;
        throw new FewtagsError("FILE_NOT_FOUND", `there is no such review; ${kept}`);
      }
      database.transaction(() => {
        for (const { before, after } of review.changes) {
          const either = (before ?? after) as Correction;
          if (!isDeepStrictEqual(correctionsOf([either]).get(placeOf(either)), after)) continue;
          tags.correct(either.fingerprint, either.tag, before?.verdict ?? null, before?.at);
        }
      });
      undoable.delete(id);
      return { photos: current(review.ids) };
    },
  };
}
