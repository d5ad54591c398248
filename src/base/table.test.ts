import { expect, test } from "vitest";
import { parseTable } from "./table.js";

const score = (header) => Number(header.includes("first name"));

test.each([",", ";", "\t"])("finds the header and numbers the rows, with %j", (separator) => {
  const text = 'Title\r\n\r\n"First_Name"|Age\r\n||\r\n|"a|""b""\r\nc"\r\n\'=1 | 5" nail\r\n'.replaceAll(
    "|",
    separator,
  );
  expect(parseTable(text, score)).toEqual({
    header: ["first name", "age"],
    top: [
      { cells: ["Title"], line: 1 },
      { cells: ["First_Name", "Age"], line: 3 },
    ],
    rows: [
      { cells: ["", `a${separator}"b"\nc`], line: 6 },
      { cells: ["=1", '5" nail'], line: 7 },
    ],
  });
});

test("a header must be within the first 20 lines", () => {
  const tableAfter = (notes) => parseTable(`${"note\n".repeat(notes)}first name\nAda`, score);
  expect(tableAfter(19).rows).toEqual([{ cells: ["Ada"], line: 21 }]);
  expect(tableAfter(20)).toBeUndefined();
});
