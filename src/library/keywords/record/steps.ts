import { createHash } from "node:crypto";
import type { BigIntStats } from "node:fs";
import { readFile } from "node:fs/promises";
import { FIELDS, type Lists } from "../../../base/exif/metadata.js";
import { applyDelta, deltaOf } from "./delta.js";
import { type FileRecord, isSameSet, type State, type Step } from "./record.js";

/** A larger file is undone by its metadata alone, since a delta needs it in memory twice. */
const MAX_BYTES = 300e6;
const NOTHING = Buffer.alloc(0);

/** A file's content. The hash of one that does not exist is empty. */
export interface Content {
  bytes: Buffer;
  hash: string;
}

const contentFrom = (bytes: Buffer): Content => ({
  bytes,
  hash: bytes.length > 0 ? createHash("sha256").update(bytes).digest("base64url").slice(0, 22) : "",
});

/** Undefined if it is too large. */
export async function contentOf(path: string, status?: BigIntStats): Promise<Content | undefined> {
  if (!status) return contentFrom(NOTHING);
  return status.size > MAX_BYTES ? undefined : contentFrom(await readFile(path));
}

/** With every part named, so that it can be laid over another record. */
export function stateOf({ keywords, had, copied, inherited, echoes, seed, seedRules }: State): State {
  return { keywords, had, copied, inherited, echoes, seed, seedRules };
}

/** The step from a file with `record` and `lists` to its draft, or with none to its deletion. */
export async function stepTo(
  draft: string | undefined,
  from: { record: FileRecord; lists: Lists; content?: Content },
  run?: string,
): Promise<Step> {
  const { record, lists, content } = from;
  const step = { run, before: stateOf(record), lists };
  if (!content) return step;
  const next = contentFrom(draft ? await readFile(draft) : NOTHING);
  const delta = content.hash ? deltaOf(next.bytes, content.bytes) : undefined;
  return { ...step, hashes: [content.hash, next.hash], delta };
}

/** A file's bytes as they were before a step that `isWanted`, if only we have changed it since. */
export function bytesBefore(
  steps: readonly Step[],
  now: Content,
  isWanted: (step: Step) => boolean,
): Buffer | undefined {
  const way: Step[] = [];
  let { hash } = now;
  for (const step of steps.toReversed()) {
    if (step.hashes?.[1] !== hash) continue;
    way.push(step);
    hash = step.hashes[0];
    if (!hash || !isWanted(step)) continue;
    if (way.some(({ hashes, delta }) => hashes?.[0] && !delta)) return undefined;
    const bytes = way.reduce((later, { delta }) => (delta ? applyDelta(later, delta) : NOTHING), now.bytes);
    return contentFrom(bytes).hash === hash ? bytes : undefined;
  }
}

/** The steps of a file that has lost its record's keywords, with one for that loss, so that a copy can still be known. */
export function stepsAfterLoss(record?: FileRecord): Step[] | undefined {
  if (!record?.steps || record.keywords.length === 0) return record?.steps;
  return [...record.steps, { before: stateOf(record), lists: {} }];
}

/** The record as it was when the file had this content, with the steps that led there. */
export function recordWhen(record: FileRecord, { hash }: Content): FileRecord | undefined {
  const { steps = [] } = record;
  const at = steps.findLastIndex(({ hashes }) => hashes?.[1] === hash);
  if (at < 0) return undefined;
  return { ...record, ...stateOf(steps[at + 1]?.before ?? record), steps: steps.slice(0, at + 1) };
}

export function hasSameLists(a: Lists, b: Lists): boolean {
  return FIELDS.every((field) => isSameSet(a[field], b[field]));
}
