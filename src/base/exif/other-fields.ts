import { decodeKeyword, type Structure } from "./tags.js";

/** The keywords in fields that applications read, but that we never add to. */
export interface OtherKeywords {
  /** Each from its top level down. */
  paths: string[][];
  /** Fields that hold all of their words in one string. */
  texts: string[];
  /** The values that `paths` came from, by tag. */
  values: Map<string, string[]>;
}

/** Lists of paths, and what divides their levels. */
const LISTS: Record<string, string> = {
  "XMP-microsoft:LastKeywordXMP": "/",
  "XMP-mediapro:CatalogSets": "|",
  "XMP-expressionmedia:CatalogSets": "|",
  "XMP-acdsee:Keywords": "|",
};
/** A tree in one string: `<Category Assigned="0">Trip<Category Assigned="1">Wales</Category></Category>`. */
const CATEGORIES = "XMP-acdsee:Categories";
/** Immich and PhotoPrism take any tag that ExifTool calls Keywords, such as a video's. */
const TEXTS = ["IFD0:XPKeywords", "XMP-pdf:Keywords", "XMP-xmp:Keywords", "Keys:Keywords"];

export const OTHER_TAGS = [...Object.keys(LISTS), CATEGORIES, ...TEXTS];

export function otherKeywordsIn(tags: ReadonlyMap<string, Structure[]>): OtherKeywords {
  const wordsIn = (tag: string) =>
    (tags.get(tag) ?? []).flat().flatMap((value) => (value && typeof value === "string" ? decodeKeyword(value) : []));
  const values = new Map([...Object.keys(LISTS), CATEGORIES].map((tag) => [tag, wordsIn(tag)]));
  const paths = [...values].flatMap(([tag, items]) =>
    items.flatMap((item) =>
      tag === CATEGORIES
        ? categoriesIn(item).flatMap(({ path, isAssigned }) => (isAssigned ? [path] : []))
        : [item.split(LISTS[tag])],
    ),
  );
  return { paths, texts: TEXTS.flatMap(wordsIn), values };
}

/**
 * digiKam saves each keyword in several of these fields, ours too, and falls back on them when its own is empty.
 * These assignments, as a tag, an operator and a value, take some paths out of them again.
 */
export function removalsOf({ values }: OtherKeywords, paths: readonly string[][]): [string, string, string][] {
  return [...values].flatMap(([tag, items]) =>
    items.flatMap((item): [string, string, string][] => {
      if (tag !== CATEGORIES) return paths.some((path) => path.join(LISTS[tag]) === item) ? [[tag, "-=", item]] : [];
      const kept = withoutCategories(item, paths);
      return kept === item ? [] : [[tag, "=", kept]];
    }),
  );
}

interface Category {
  path: string[];
  isAssigned: boolean;
  /** Where its element lies in the text. */
  start: number;
  end: number;
}

/** digiKam leaves `&` and `<` in a name unescaped, so an XML parser would refuse what it writes. */
function categoriesIn(text: string): Category[] {
  const marks = [...text.matchAll(/<Category\b([^<>]*)>|<\/Category>/g)];
  const [all, open]: Category[][] = [[], []];
  for (const [at, { 0: mark, 1: attributes, index }] of marks.entries()) {
    if (attributes === undefined) {
      const closed = open.pop();
      if (closed) closed.end = index + mark.length;
    } else if (open.length < MAX_DEPTH) {
      const path = [...(open.at(-1)?.path ?? []), unescaped(text.slice(index + mark.length, marks[at + 1]?.index))];
      const category = { path, isAssigned: /Assigned=["']1/.test(attributes), start: index, end: text.length };
      all.push(category);
      open.push(category);
    } else break;
  }
  return all;
}

/** Keeps the paths of a damaged tree, whose elements never close, from growing with the square of its length. */
const MAX_DEPTH = 64;

/** Also without the parents that were there only for them. Empty if no category is left. */
function withoutCategories(text: string, paths: readonly string[][]): string {
  const all = categoriesIn(text);
  const startsWith = (path: string[], start: string[]) => start.every((level, at) => path[at] === level);
  const isNamed = ({ path }: Category) => paths.some((each) => each.length === path.length && startsWith(each, path));
  const kept = all.filter((category) => category.isAssigned && !isNamed(category));
  let [result, from] = ["", 0];
  for (const category of all) {
    if (category.start < from || !paths.some((path) => startsWith(path, category.path))) continue;
    result += text.slice(from, category.start);
    if (kept.some(({ path }) => startsWith(path, category.path))) {
      from = text.indexOf(">", category.start);
      const mark = text.slice(category.start, from);
      result += isNamed(category) ? mark.replace(/(Assigned=["'])1/, (_, start) => `${start}0`) : mark;
    } else from = category.end;
  }
  result += text.slice(from);
  return result === text || /<Category\b/.test(result) ? result : "";
}

const ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'" };

function unescaped(name: string): string {
  return name.trim().replace(/&(amp|lt|gt|quot|apos);/g, (_, entity) => ENTITIES[entity]);
}
