// The kinds of value that options take, each with its check and the words of its error.
import { z } from "zod";
import { Option } from "./option.js";

export const number = (schema: z.ZodType<number>, expected: string) =>
  new Option(schema, expected, { parser: "number" });

export function wholeNumber(min: number, max?: number): Option<number> {
  if (max === undefined) return number(z.int().min(min), `a whole number from ${min} up`);
  return number(z.int().min(min).max(max), `a whole number from ${min} to ${max}`);
}

export const duration = (unit: "seconds" | "milliseconds", min: number, max: number) =>
  number(z.number().min(min).max(max), `a number of ${unit} from ${min} to ${max}`);

export const count = wholeNumber(1);
export const seed = number(z.int(), "a whole number");
export const probability = number(z.number().min(0).max(1), "a number from 0 to 1");
export const boolean = new Option(z.boolean(), "true or false");

export const text = (expected: string) => new Option(z.string().min(1), expected);
export const file = new Option(z.string().min(1), "the path of a file", { isPath: true });
export const folder = new Option(z.string().min(1), "the path of a folder", { isPath: true });
export const oneOf = <const Value extends string>(...values: Value[]) =>
  new Option<Value>(z.enum(values), values.join(" or "));

export const words = new Option<readonly string[]>(z.array(z.string()), "a list of words", { parser: "list" });
export const globs = new Option<readonly string[]>(
  z.array(z.string().min(1).max(500)),
  "a list of globs, each of at most 500 characters",
  { parser: "repeated" },
);

export const custom = <Value>(isValid: (value: unknown) => unknown, expected: string) =>
  new Option(z.custom<Value>(isValid), expected);
export const callback = <Callback>() => custom<Callback>((value) => typeof value === "function", "a function");
export const signal = custom<AbortSignal>((value) => value instanceof AbortSignal, "an AbortSignal");
/** For a value that may hold a secret. It is checked where it is used, by code that never quotes it. */
export const unchecked = <Value>() => custom<Value>(() => true, "");
