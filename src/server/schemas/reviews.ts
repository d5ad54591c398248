import { z } from "zod";
import { MAX_PAGE, PAGING, Tag, word } from "./common.js";
import { Photo } from "./photos.js";

/** So many can be undone. */
export const KEPT_REVIEWS = 200;

export const QueueQuery = z.strictObject({
  tag: word.describe("A tag's id or name. Its kinds are not included."),
  verdict: z.enum(["none", "accepted", "rejected", "any"]).default("none"),
  ...PAGING,
});
export type QueueQuery = z.infer<typeof QueueQuery>;

export const QueuePage = z.object({
  total: z.int(),
  offset: z.int(),
  items: z
    .array(z.object({ photo: Photo, tag: Tag, verdict: z.enum(["accepted", "rejected"]).nullable() }))
    .describe("One photo of each picture, the least certain first."),
});
export type QueuePage = z.infer<typeof QueuePage>;

const words = z.array(word).max(20);

export const ReviewRequest = z.strictObject({
  photos: z.array(z.int()).min(1).max(MAX_PAGE),
  accept: words.optional().describe("Keeps these tags, or adds them. A new word may be a path, `pets|Rex`."),
  reject: words.optional().describe("Drops these tags, and every kind of them."),
  reset: words.optional().describe("Takes verdicts back."),
  rename: z
    .strictObject({ from: word, to: word })
    .optional()
    .describe("Where a photo has `from`, rejects it and accepts `to` with its box."),
});
export type ReviewRequest = z.infer<typeof ReviewRequest>;

export const ReviewReply = z.object({
  id: z.string().describe("For undoing it."),
  photos: z.array(Photo).describe("As they now are."),
});
export type ReviewReply = z.infer<typeof ReviewReply>;

export const UndoneReview = ReviewReply.omit({ id: true });
export type UndoneReview = z.infer<typeof UndoneReview>;
