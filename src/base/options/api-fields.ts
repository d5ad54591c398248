// The forms that values take in the HTTP API. In a query or a path, every value comes as text.
import { z } from "zod";

/** A tag's id, name or alias, or a path such as `pets|Rex`. */
export const word = z.string().trim().min(1).max(1000);

export const queryInteger = (min: number, max = Number.MAX_SAFE_INTEGER) => z.coerce.number().int().min(min).max(max);

/** Coercion alone would read an empty text as 0. */
export const queryProbability = z.preprocess(
  (given) => (given === "" ? undefined : given),
  z.coerce.number().min(0).max(1),
);

export const queryBoolean = z.stringbool({ truthy: ["true", "1"], falsy: ["false", "0"] }).describe("true or false.");

/** Given as `a,b`, or by repeating the parameter. */
export const queryWords = (max = 100) =>
  z
    .union([z.string(), z.array(z.string())])
    .transform((given) => [given].flat().flatMap((text) => text.split(",").filter((item) => item.trim())))
    .pipe(z.array(z.string()).min(1).max(max))
    .describe(`Up to ${max} words, joined by commas.`);
