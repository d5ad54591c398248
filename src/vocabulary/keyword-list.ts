import { type Keyword, keywordAt, pathOf, vocabularyError } from "./keyword.js";
import { cleanName, contentLines } from "./words.js";

/**
 * Reads one keyword or `a|b|c` path a line, or a Lightroom or darktable list: depth by indentation,
 * `[x]` a heading, and `{x}` a synonym one level below its keyword.
 */
export function parseKeywordList(text: string, file: string): Keyword[] {
  const lines = contentLines(text);
  const separated = (content: string) => /[,;]|\S\t+\S/.test(content);
  if (lines.length > 0 && lines.every((row) => separated(row.text))) {
    throw vocabularyError(
      `${file}, line ${lines[0].line}`,
      'this may be one keyword or several; put one on each line, or add a header row with a "tag" column',
    );
  }
  const keywords: Keyword[] = [];
  const open: { indent: string; keyword: Keyword }[] = [];
  for (const { text: content, line } of lines) {
    const place = `${file}, line ${line}`;
    // One space is a slip, not a level.
    const indent = (/^[\t ]*/.exec(content)?.[0] ?? "").replace(/(?<! ) (?! )/g, "");
    const previous = open.at(-1)?.indent ?? "";
    if (!indent.startsWith(previous) && !previous.startsWith(indent)) {
      throw vocabularyError(
        place,
        "its indentation mixes tabs and spaces, so its parent is unclear; use tabs throughout",
      );
    }
    while (open.length > 0 && open[open.length - 1].indent.length >= indent.length) open.pop();
    const parent = open.at(-1)?.keyword;
    const name = cleanName(content);
    const synonym = /^\{(.+)\}$/.exec(name)?.[1];
    if (synonym) {
      if (!parent) throw vocabularyError(place, `the synonym ${name} must be indented below its keyword`);
      parent.aliases.push(...keywordAt(place, [cleanName(synonym)]).path);
      continue;
    }
    const keyword = keywordAt(place, [...(parent?.path ?? []), ...pathOf(name)]);
    keywords.push(keyword);
    open.push({ indent, keyword });
  }
  return keywords;
}
