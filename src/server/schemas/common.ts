import { z } from "zod";

export const ErrorRecord = z.object({
  code: z.string().describe("Stable. Later releases may add codes."),
  message: z.string(),
});
export type ErrorRecord = z.infer<typeof ErrorRecord>;

/** The body of every reply with a status of 400 or more. */
export const ErrorReply = z.object({ error: ErrorRecord });
export type ErrorReply = z.infer<typeof ErrorReply>;

export const Box = z
  .tuple([z.number(), z.number(), z.number(), z.number()])
  .describe("x, y, width and height, as fractions of the upright photo, from its top left.");
export type Box = z.infer<typeof Box>;

export const Tag = z.object({
  id: z.string(),
  name: z.string(),
  confidence: z.number(),
  box: Box.nullable().describe("Null when the tag covers the whole photo."),
  parents: z.array(z.string()).describe("From nearest to farthest."),
  aliases: z.array(z.string()),
});
export type Tag = z.infer<typeof Tag>;

export const Health = z.object({ status: z.literal("ok") });
export type Health = z.infer<typeof Health>;

/** A tag's id, name or alias, or a path such as `pets|Rex`. */
export const word = z.string().trim().min(1).max(1000);
/** In a query or a path, where numbers come as text. */
export const wholeNumber = (least: number, most = Number.MAX_SAFE_INTEGER) =>
  z.coerce.number().int().min(least).max(most);

export const MAX_PAGE = 500;
export const PAGING = { offset: wholeNumber(0).default(0), limit: wholeNumber(1, MAX_PAGE).default(100) };
export const ById = z.object({ id: wholeNumber(1) });
