import { expect, test } from "vitest";
import { queriesFor } from "./tag-query.js";

test("a tag is searched for by its name, and with its parents where two have that name", () => {
  const paths = ["France", "France|Paris", "France|not", "New York", "New York|paris", 'New York|7" record'];
  const tags = paths.map((path) => ({ path: path.split("|") }));
  expect(tags.map(queriesFor(tags))).toEqual([
    ...["France", "France and Paris", '"not"'],
    ...['"New York"', '"New York" and paris', '"7"" record"'],
  ]);
});
