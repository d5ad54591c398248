import { z } from "zod";
import { Box, Tag, wholeNumber } from "./common.js";

export const MAX_WORDS = 100;

/** Given as `a,b`, or by repeating the parameter. */
const words = (most: number) =>
  z
    .union([z.string(), z.array(z.string())])
    .transform((given) => [given].flat().flatMap((text) => text.split(",").filter((item) => item.trim())))
    .pipe(z.array(z.string()).min(1).max(most))
    .describe(`Up to ${most} words, joined by commas.`);
const flag = z.stringbool({ truthy: ["true", "1"], falsy: ["false", "0"] }).describe("true or false.");

const CHOICES = {
  limit: wholeNumber(1, 1000),
  minConfidence: z.preprocess((given) => (given === "" ? undefined : given), z.coerce.number().min(0).max(1)),
  select: z.enum(["diverse", "top", "sample"]),
  seed: wholeNumber(Number.MIN_SAFE_INTEGER),
  tags: words(MAX_WORDS),
  add: words(MAX_WORDS),
  block: words(MAX_WORDS),
  // Elsewhere a language may be the path of a file.
  language: z.string().regex(/^[a-z]{2,3}$/, "must be a language's code, such as de"),
  intimate: flag,
};

export const TagQuery = z.strictObject({ ...CHOICES, scores: flag }).partial();
export type TagQuery = z.infer<typeof TagQuery>;

export const ExplainQuery = z.strictObject({ ...CHOICES, word: words(10) }).partial();
export type ExplainQuery = z.infer<typeof ExplainQuery>;

export const TaggedUpload = z.object({
  path: z.null(),
  status: z.literal("ok"),
  width: z.int(),
  height: z.int(),
  warnings: z.array(z.string()),
  tags: z.array(Tag),
  scores: z.record(z.string(), z.number()).optional(),
});
export type TaggedUpload = z.infer<typeof TaggedUpload>;

export const HeatMap = z.object({
  word: z.string(),
  confidence: z.number(),
  box: Box.nullable(),
  peak: z.tuple([z.number(), z.number()]).describe("Where the word fits best, as fractions of the photo."),
  grid: z.int(),
  heat: z.array(z.number()).describe("grid × grid cells over the photo, row by row, from 0 to 1 on a fixed scale."),
});
export type HeatMap = z.infer<typeof HeatMap>;

export const ShortlistRow = z.object({
  id: z.string(),
  name: z.string(),
  confidence: z.number(),
  outcome: z.string().describe("`kept`, or why it was dropped, as `fewtags explain --json` says."),
  because: z.string().optional().describe("The id of the tag that decided it."),
});
export type ShortlistRow = z.infer<typeof ShortlistRow>;

export const Explanation = TaggedUpload.omit({ path: true, status: true, scores: true }).extend({
  shortlist: z.array(ShortlistRow),
  words: z.array(HeatMap).describe("Empty for a picture of one flat colour."),
});
export type Explanation = z.infer<typeof Explanation>;
