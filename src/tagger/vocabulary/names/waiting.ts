import type { Entry } from "../entry.js";
import type { Vocabulary } from "../vocabulary.js";
import type { Waiting } from "./rules.js";

export interface WaitingWord {
  id: string;
  /** From its root down to its own name. */
  path: string[];
  reason: Waiting;
}

const MAX_IN_NOTICE = 100;

/** The keywords that wait for examples, but for headings such as Places, which nobody misses. */
export function waitingWords({ entries }: Vocabulary): WaitingWord[] {
  const parents = new Set(entries.map(({ parent }) => parent));
  const pathTo = ({ name, parent }: Entry): string[] => [...(parent < 0 ? [] : pathTo(entries[parent])), name];
  return entries.flatMap((entry, index) => {
    const { id, waiting: reason } = entry;
    return reason && !(reason === "group" && parents.has(index)) ? [{ id, path: pathTo(entry), reason }] : [];
  });
}

/** What a run says of them, if there are any. */
export function waitingNotice(vocabulary: Vocabulary): string | undefined {
  const words = waitingWords(vocabulary);
  if (words.length === 0) return undefined;
  // Those that may be ordinary words come first, since the owner may want to overrule them.
  const isSure = ({ reason }: WaitingWord) => Number(reason !== "namesake" && reason !== "likely-name");
  const shown = words.toSorted((a, b) => isSure(a) - isSure(b)).slice(0, MAX_IN_NOTICE);
  const rest = words.length > shown.length ? `, and ${words.length - shown.length} more` : "";
  const [count, them] =
    words.length === 1
      ? ["1 keyword looks like a name, and waits", "it"]
      : [`${words.length} keywords look like names, and wait`, "them"];
  return (
    `${count} until \`fewtags learn\` has examples: ${shown.map(({ id }) => id).join(", ")}${rest}. ` +
    `\`fewtags vocabulary names\` says why, and --guess has ${them} guessed from appearance.`
  );
}
