import { join } from "node:path";
import { readRows } from "../built-in.js";
import { keyOf, splitList } from "../words.js";
import { type CommonWords, commonWords } from "./common-words.js";

/** The kinds of branch whose keywords are usually names. */
export const BRANCHES = ["people", "pets", "places", "events"] as const;
export type Branch = (typeof BRANCHES)[number];

const CUES = [
  ...BRANCHES,
  "countries",
  "subjects",
  "group",
  "relative",
  "occasion",
  "workflow",
  "namesake",
  "ordinary",
] as const;
const LISTS = ["people", "places", "also-people", "also-places"] as const;

/** The files of vocabulary/names, as sets of keys. vocabulary/README.md describes them. */
export interface NameLists {
  common: CommonWords;
  cues: Record<(typeof CUES)[number], Set<string>>;
  names: Record<(typeof LISTS)[number], Set<string>>;
}

let shipped: Promise<NameLists> | undefined;

export function nameLists(): Promise<NameLists> {
  shipped ??= readNameLists();
  return shipped;
}

async function readNameLists(): Promise<NameLists> {
  const common = await commonWords();
  const rowsOf = async (file: string) => readRows(join(common.base.folder, "names", `${file}.txt`));
  const setsFor = <Key extends string>(keys: readonly Key[]) =>
    Object.fromEntries(keys.map((key) => [key, new Set<string>()])) as Record<Key, Set<string>>;
  const [cues, names] = [setsFor(CUES), setsFor(LISTS)];
  for (const { cells } of await rowsOf("cues")) {
    for (const word of splitList(cells[1])) cues[cells[0] as keyof typeof cues].add(keyOf(word));
  }
  for (const list of LISTS) {
    for (const { cells } of await rowsOf(list)) for (const key of cells[0].split(", ")) names[list].add(key);
  }
  return { common, cues, names };
}
