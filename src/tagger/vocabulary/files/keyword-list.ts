import { type Keyword, keywordAt, pathOf, vocabularyError } from "../keyword.js";
import { cleanName, contentLines, splitList } from "../words.js";

/** The header of Lightroom's CSV export, whose rows are four Y/N options and then a line of its keyword list. */
export const LIGHTROOM_CSV = /^ ?"?Include On Export"? ?[,;\t]/im;
const LIGHTROOM_OPTIONS = /^"?([YN]?)"?[,;\t](?:[^,;\t]*[,;\t]){3}/;

/** A line without what a spreadsheet puts around it. As in darktable, empty cells at the left are indentation. */
function cellOf(content: string): { indent: string; name: string; bare: string } {
  const start = content.search(/[^\t ,;]|$/);
  const cell = content.slice(start).replace(/(?<![\s,;])[\s,;]+$/, "");
  const quoted = /^"((?:[^"]|"")*)"$/.exec(cell)?.[1].replaceAll('""', '"');
  const indent = content.slice(0, start) + (quoted?.match(/^[\t ]*/)?.[0] ?? "");
  // One space is a slip, not a level.
  return { indent: indent.replace(/(?<! ) (?! )/g, ""), name: cleanName(quoted ?? cell), bare: quoted ? "" : cell };
}

/**
 * Reads one keyword or `a|b|c` path a line, or a Lightroom or darktable list: depth by indentation,
 * `[x]` a heading, and `{x}` a synonym one level below its keyword. In a table, every comma or semicolon separates.
 */
export function parseKeywordList(text: string, file: string, isTable = false): Keyword[] {
  const all = contentLines(text);
  const header = all.findIndex((row) => LIGHTROOM_CSV.test(row.text));
  const lines = all
    .slice(header + 1)
    .map(({ text: content, line }) => {
      const [options = "", exported] = (header >= 0 && LIGHTROOM_OPTIONS.exec(content)) || [];
      return { ...cellOf(content.slice(options.length)), line, headings: exported === "N" ? [0] : [] };
    })
    .filter(({ name }) => name);
  const separator = isTable || lines.every(({ bare }) => /[,;\t]/.test(bare)) ? /[,;\t]/ : /\t/;
  const keywords: Keyword[] = [];
  const open: { indent: string; keyword: Keyword }[] = [];
  for (const { indent, name, bare, line, headings } of lines) {
    const place = `${file}, line ${line}`;
    // A file that is not text, such as a workbook, is refused as that below.
    if (separator.test(bare) && !/[\0\uFFFD]/.test(bare)) {
      throw vocabularyError(
        place,
        'this may be one keyword or several; put one on each line, or add a header row such as "tag,parent,synonyms"',
      );
    }
    const previous = open.at(-1)?.indent ?? "";
    if (!indent.startsWith(previous) && !previous.startsWith(indent)) {
      throw vocabularyError(
        place,
        "its indentation mixes tabs and spaces, so its parent is unclear; use tabs throughout",
      );
    }
    while (open.length > 0 && open[open.length - 1].indent.length >= indent.length) open.pop();
    const parent = open.at(-1)?.keyword;
    const synonym = /^\{(.+)\}$/.exec(name)?.[1];
    if (synonym && parent) {
      for (const alias of splitList(synonym, "|")) parent.aliases.push(...keywordAt(place, [alias]).path);
      continue;
    }
    const keyword = keywordAt(place, [...(parent?.path ?? []), ...pathOf(name)], { headings });
    keywords.push(keyword);
    open.push({ indent, keyword });
  }
  return keywords;
}
