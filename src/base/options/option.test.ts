import { expect, expectTypeOf, test } from "vitest";
import { z } from "zod";
import { flagsOf, Subcommand } from "../../cli/options.js";
import { queryInteger } from "./api-fields.js";
import * as kind from "./kinds.js";
import { apiFields, type OptionsOf, pick } from "./option.js";
import { checkOptions } from "./options.js";

const TABLE = {
  maxTags: kind.count.flag("<n>", "the most tags").api(queryInteger(1, 10)),
  boxes: kind.boolean.switch("with boxes").negation("without them"),
  signal: kind.signal,
};
const parsed = (...flags: string[]) => flagsOf(new Subcommand().flags(TABLE).parse(flags, { from: "user" }), TABLE);

test("one declaration gives the type and its check", () => {
  expectTypeOf<OptionsOf<typeof TABLE>["maxTags"]>().toEqualTypeOf<number | undefined>();
  expect(() => checkOptions({ maxTags: 0 }, TABLE)).toThrow("maxTags must be a whole number from 1 up, not 0");
});

test("it gives the flags, in the tables' order and once each", () => {
  const { options } = new Subcommand().flags(pick(TABLE, "boxes"), TABLE);
  expect(options.map(({ flags }) => flags)).toEqual(["--boxes", "--no-boxes", "--max-tags <n>"]);
  expect(parsed()).toEqual({});
  expect(parsed("--max-tags", "30", "--no-boxes")).toEqual({ maxTags: 30, boxes: false });
  expect(() => parsed("--max-tags", "few")).toThrow("--max-tags must be a whole number from 1 up, not 'few'");
});

test("the HTTP API takes only the options that say so, within its own limits", () => {
  const query = z.strictObject(apiFields(TABLE));
  expect([query.parse({}), query.parse({ maxTags: "3" })]).toEqual([{}, { maxTags: 3 }]);
  for (const refused of [{ maxTags: "30" }, { boxes: true }]) expect(query.safeParse(refused).success).toBe(false);
});
