import { expect, test } from "vitest";
import { failure } from "../../../test/support/files.js";
import { CHOICE_OPTIONS, checkOptions, MACHINE_OPTIONS, overriding } from "./options.js";

const schemas = { ...MACHINE_OPTIONS, ...CHOICE_OPTIONS };

test("options that are undefined are left out, and false and 0 are kept", () => {
  const options = { minConfidence: 0, offline: false, tags: ["dog"] };
  expect(checkOptions({ ...options, vocabulary: undefined }, schemas)).toStrictEqual(options);
});

test.each([
  [{ limit: 0 }, "--limit must be a whole number from 1 up, not 0"],
  [{ limit: 1e30 }, "--limit must be a whole number from 1 up"],
  [{ threads: 1.5 }, "--threads must be a whole number from 1 up, not 1.5"],
  [{ limit: "5" }, "not '5'"],
  [{ minConfidence: 50 }, "must be a number from 0 to 1, not 50"],
  [{ minConfidence: NaN }, "must be a number from 0 to 1, not NaN"],
  [{ precision: "fp16" }, "must be int8 or fp32, not 'fp16'"],
  [{ tags: "a,b" }, "must be a list of words"],
  [{ tags: ["a", 1] }, "must be a list of words"],
  [{ model: "" }, "must be the path of a folder"],
  [{ offline: null }, "must be true or false, not null"],
  [{ constructor: 1 }, 'there is no option "--constructor"'],
  [{ tags: ["a"], vocabulary: "a.txt" }, "give --tags or --vocabulary, not both"],
  [null, "options must be an object, not null"],
])("%j is refused", (options, message) => {
  expect(() => checkOptions(options, schemas, (name) => `--${name}`)).toThrow(failure("INVALID_OPTION", message));
});

test("either way of giving words replaces the other", () => {
  expect(overriding({ tags: ["a"], limit: 1 }, { vocabulary: "v" })).toEqual({ vocabulary: "v", limit: 1 });
  expect(overriding({ vocabulary: "v" }, { tags: ["a"] })).toEqual({ tags: ["a"] });
  expect(overriding({ tags: ["a"], limit: 1 }, { limit: 2 })).toEqual({ tags: ["a"], limit: 2 });
});
