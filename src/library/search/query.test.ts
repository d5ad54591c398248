import { expect, test } from "vitest";
import { failure } from "../../../test/support/files.js";
import { parseQuery } from "./query.js";

const TAGS = ["dog", "cat", "hot dog", "black and white", "bat ( animal )"];
const parse = (text) => parseQuery(text, (name) => TAGS.includes(name));
const [dog, cat] = [{ term: "dog" }, { term: "cat" }];

test.each([
  ["dog cat", { and: [dog, cat] }],
  ["dog, AND cat", { and: [dog, cat] }],
  ["dog or cat not dog", { or: [dog, { and: [cat, { not: dog }] }] }],
  ["not(dog or cat)", { not: { or: [dog, cat] } }],
  ["hot dog and black and white", { and: [{ term: "hot dog" }, { term: "black and white" }] }],
  ["prairie dog or cat", { or: [{ term: "prairie dog" }, cat] }],
  ['"not (this)" “or”', { and: [{ term: "not (this)" }, { term: "or" }] }],
  ['"7"" record" """a""" "„„b““"', { and: [{ term: '7" record' }, { term: '"a"' }, { term: "„b“" }] }],
  ["o'clock%;--", { term: "o'clock%;--" }],
])("%s", (text, query) => expect(parse(text)).toEqual(query));

test.each([
  ["", "missing at its end"],
  ["dog and", "missing at its end"],
  ["or dog", 'missing before "or"'],
  ["(dog", "not closed"],
  ["dog)", "not opened"],
  ['"dog', "quotation mark"],
  [`${"(".repeat(40)}dog`, "32 levels"],
  ["dog ".repeat(600), "2000 characters"],
])("refuses case %#", (text, message) => expect(() => parse(text)).toThrow(failure("INVALID_QUERY", message)));
