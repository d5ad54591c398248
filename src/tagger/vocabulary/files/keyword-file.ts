import { FewtagsError, messageOf } from "../../../base/errors.js";
import { readText } from "../../../base/files.js";
import { type Keyword, MAX_KEYWORDS, vocabularyError } from "../keyword.js";
import { LIGHTROOM_CSV, parseKeywordList } from "./keyword-list.js";
import { findKeywordTable, keywordsOfTable } from "./keyword-table.js";

const MAX_MEGABYTES = 5;

/** Reads an owner's vocabulary in any of the forms in docs/vocabulary.md. */
export async function readKeywordFile(path: string): Promise<Keyword[]> {
  return parseKeywords(await readText(path, MAX_MEGABYTES), path);
}

export function parseKeywords(text: string, file: string): Keyword[] {
  if ((text.match(/\S.*/g)?.length ?? 0) > MAX_KEYWORDS)
    throw vocabularyError(file, `it is over the limit of ${MAX_KEYWORDS} lines`);
  try {
    const isTable = /\.[ct]sv$/i.test(file);
    const table = LIGHTROOM_CSV.test(text) ? undefined : findKeywordTable(text, isTable ? 1 : 2);
    const keywords = table ? keywordsOfTable(table, file) : parseKeywordList(text, file, isTable);
    if (keywords.length === 0) throw vocabularyError(file, "it holds no keywords");
    return keywords;
  } catch (error) {
    throw error instanceof FewtagsError ? error : vocabularyError(file, messageOf(error));
  }
}
