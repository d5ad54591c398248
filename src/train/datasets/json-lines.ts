import { z } from "zod";
import type { Labels } from "./collect.js";
import { cleanPath, linesOf, parseAt, parseJsonLine } from "./rows.js";

// Labelled boxes may stray a little past the edge.
const fraction = z
  .number()
  .refine((value) => value > -0.1 && value < 1.1, "expected a fraction of the photo, not pixels");
const rowSchema = z.object({
  image: z.string(),
  split: z.string().nullish(),
  tags: z.array(z.string()),
  boxes: z.array(z.object({ tag: z.string(), box: z.tuple([fraction, fraction, fraction, fraction]) })).nullish(),
  captions: z.array(z.string()).nullish(),
});

export function parseJsonLines(text: string, file: string): Labels {
  const rows = linesOf(text, file).map(({ content, place }) =>
    parseAt(place, () => {
      const row = rowSchema.parse(parseJsonLine(content));
      return { ...row, image: cleanPath(row.image), place };
    }),
  );
  return { rows };
}
