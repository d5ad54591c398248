import { describe, expect, test } from "vitest";
import { failure, SAVED_AS, scratchFile } from "../../../../test/support/files.js";
import { parseKeywords, readKeywordFile } from "./keyword-file.js";

/** `[heading]|name=alias=alias`. */
function spelled({ path, aliases, headings }) {
  const names = path.map((name, i) => (headings.includes(path.length - 1 - i) ? `[${name}]` : name));
  return [names.join("|"), ...aliases].join("=");
}

const LIGHTROOM_HEADER = "Include On Export,Export Containing Keywords,Export Synonyms,Person Type Keyword,\n";
const TREE = ["[Nature]", "Nature|dog=pooch", "Nature|dog|Rex, Jr", "Café"];

describe.each([
  ["a Lightroom list", "a.txt", "[Nature]\n\tdog\n\t\t{pooch}\n\t\tRex, Jr\nCafé\n"],
  ["a list indented by spaces", "a.txt", "[Nature]\n  dog\n    {pooch}\n    Rex, Jr\n Café\n"],
  ["a list that a spreadsheet saved", "a.csv", '[Nature];;\n;dog;\n;;\n;;{pooch}\n;;"Rex, Jr"\nCafé;;\n'],
  ["a list that a spreadsheet saved as text", "a.txt", '[Nature]\t\t\n\tdog\t\n\t\t{pooch}\n\t\t"Rex, Jr"\nCafé\t\t\n'],
  [
    "Lightroom's CSV",
    "a.csv",
    `${LIGHTROOM_HEADER}N,Y,Y,N,Nature\nY,Y,Y,N,\tdog\n,,,,\t\t{pooch}\nY,Y,Y,Y,"\t\tRex, Jr"\nY,Y,Y,N,Café\n`,
  ],
  ["a table", "a.csv", 'tag,parent,synonyms\n[Nature],,\ndog,Nature,pooch\n"Rex, Jr",dog\nCafé\n'],
  ["a table of paths", "a.txt", "Path\tAliases\n[Nature]\nNature > dog\tpooch\nNature|dog|Rex, Jr\nCafé\n"],
  [
    "a table with a title, notes and a second header",
    "a.CSV",
    'Keywords;;;\n;;;\n"Parent";Notes;Tag_Name;Synonym 1;\n;x;[Nature];;\nNature;;dog;pooch;\n# more\nParent;Notes;Tag_Name;Synonym 1\ndog;;Rex, Jr\n;;Café\n',
  ],
])("%s", (_, name, text) => {
  test.each(SAVED_AS)("saved with %s", async (_, save) => {
    expect((await readKeywordFile(scratchFile(name, save(text)))).map(spelled)).toEqual(TREE);
  });
});

test.each([
  [
    "a.txt",
    "# pets\n2024\n1.10\ntrue\nR&D <draft>\n#summer\nAC/DC",
    "2024 / 1.10 / true / R&D <draft> / #summer / AC/DC",
  ],
  ["a.txt", "dog,\ncat;\nGulls, Terns,\n", "dog / cat / Gulls, Terns"],
  ["a.txt", '"dog"\n"5"" nail"\n"Old" town', 'dog / 5" nail / "Old" town'],
  ["a.txt", "[a] | b|c|\na > d", "[a]|b|c / a|d"],
  ["a.txt", "~WHAT\n\tdog", "[~WHAT] / [~WHAT]|dog"],
  ["a.txt", "\tdog\n\t\t\tpug\n\tcat", "dog / dog|pug / cat"],
  ["a.txt", "label\npath", "label / path"],
  ["a.txt", "```\ndog\n```", "dog"],
  ["a.csv", "```csv\ntag\ndog\n```", "dog"],
  ["a.csv", 'dog,\n"Gulls, Terns",', "dog / Gulls, Terns"],
  ["a.txt", `${LIGHTROOM_HEADER}N,Y,Y,N,a\nY,Y,Y,N,"\tb"`.replaceAll(",", "\t"), "[a] / a|b"],
  ["a.csv", "My words\nKeyword\ndog\npath", "dog / path"],
  ["a.csv", "My words\nname,count\ndog,3", "dog"],
  ["a.csv", 'sep=;\ntag;synonyms\n\'=1;"a; b, c"\nd;e, f|g', "=1=a=b=c / d=e, f=g"],
  ["a.csv", "level 1,level 2,level 3\na,b,c\n,,d\n,e\nf", "a|b|c / a|b|d / a|e / f"],
  ["a.csv", "tag,parent\nc,b\nb,a", "a|b|c / a|b"],
  ["a.csv", "tag,parent\ndog,food\ndog,\nRex,dog", "food|dog / dog / dog|Rex"],
])("%s holding %j", (file, text, expected) => {
  expect(parseKeywords(text, file).map(spelled).join(" / ")).toBe(expected);
});

test("prompts are split at semicolons", () => {
  expect(parseKeywords('tag,prompt\nRex,"a black, shaggy dog; a dog"', "a.csv")[0].prompts).toEqual([
    "a black, shaggy dog",
    "a dog",
  ]);
});

test.each([
  ["a.txt", "# nothing\n", "a.txt: it holds no keywords"],
  ["a.csv", "tag,parent\n", "it holds no keywords"],
  ["a.txt", "\ndog, cat, bird", "a.txt, line 2: this may be one keyword or several"],
  ["a.txt", "dog\ncat\tkitty", "line 2: this may be one keyword or several"],
  ["a.csv", "dog\ncat,animal", "line 2: this may be one keyword or several"],
  ["a.csv", "dog\npath\ncat", 'line 2: "path" may be a header or a keyword'],
  ["a.csv", "dog,animal\nlabel,thing\ncat,animal", 'line 2: "label" may be a header or a keyword'],
  ["a.xlsx", "PK\x03\x04\0\t\uFFFD", "line 1: this holds control characters"],
  ["a.txt", "a\n\tb\n    c", "line 3: its indentation mixes tabs and spaces"],
  ["a.txt", "dog\n{pooch}", "line 2: the synonym {pooch} must be indented"],
  ["a.txt", "dog|{pooch}", "line 1: the synonym {pooch} must be indented"],
  ["a.csv", "tag,parent\nGulls, Terns,bird", "line 2: there are more cells than the header has"],
  ["a.csv", 'tag,parent\ndog\n"cat,animal', "line 3"],
  ["a.csv", "tag,synonyms\n,pooch", "line 2: there is no keyword"],
  ["a.csv", "tag,parent\na,b\nb,a", 'line 2: "a" is its own ancestor'],
  ["a.csv", "tag,parent\nbat,animal\nbat,sport\nx,bat", 'line 4: more than one row is named "bat"'],
])("%s holding %j is refused", (file, text, message) => {
  expect(() => parseKeywords(text, file)).toThrow(failure("INVALID_VOCABULARY", message));
});

test.each([
  ["latin1", "line 2"],
  ["utf16le", "line 1"],
])("%s without a byte-order mark is refused, not garbled", async (encoding, line) => {
  const keywords = readKeywordFile(scratchFile("a.txt", Buffer.from("dog\ncafé\n", encoding)));
  await expect(keywords).rejects.toEqual(failure("INVALID_VOCABULARY", `${line}: this holds control characters`));
});

const lines = (count, lineAt) => Array.from({ length: count }, (_, i) => lineAt(i)).join("\n");

test.each([
  [50_000, "lines", (count) => lines(count, (i) => `w${i}`)],
  [32, "levels", (count) => lines(count, (i) => `${"\t".repeat(i)}w`)],
  [32, "levels", (count) => "w|".repeat(count)],
  [32, "levels", (count) => `tag,parent\n${lines(count - 1, (i) => `w${i},w${i + 1}`)}`],
  [200, "characters", (count) => "w".repeat(count)],
])("the limit of %d %s is exact", (limit, unit, textOf) => {
  expect(parseKeywords(textOf(limit), "a.txt")).not.toEqual([]);
  expect(() => parseKeywords(textOf(limit + 1), "a.txt")).toThrow(`over the limit of ${limit} ${unit}`);
});

test("a file over 5 MB is refused", async () => {
  await expect(readKeywordFile(scratchFile("a.txt", Buffer.alloc(5_000_001)))).rejects.toThrow("limit of 5 MB");
});
