import type { BagEncoder, Detail } from "../base/records.js";
import { decodeFrames, type PhotoSource } from "./decode/decode.js";
import type { Engine } from "./engine.js";
import { detailOf, whyUntagged } from "./featureless.js";
import { parseBag, serialiseBag } from "./mil/bag.js";
import { mergeBags } from "./mil/merge.js";
import { type Judgement, type Request, requestOf } from "./request.js";
import type { TaggedPhoto, TagOptions } from "./types.js";
import type { ReadyVocabulary } from "./vocabularies.js";

/** All that tagging needs of a file, whatever the words. */
export interface Sight {
  /** Of the upright original. */
  width: number;
  height: number;
  video: boolean;
  detail: Detail;
  warnings: string[];
  /** Undefined for a picture that is too small or too blank to tag. */
  bag?: Uint8Array;
}

const VIDEO_FRAMES = 3;

export async function see(encoder: BagEncoder, source: PhotoSource, signal?: AbortSignal): Promise<Sight> {
  const { video, frames } = await decodeFrames(source, encoder.size, VIDEO_FRAMES);
  // A fade or a bare wall would only dilute the frames that show something.
  const described = frames.map((frame) => ({ ...frame, detail: detailOf(frame) }));
  const shown = described.filter((frame) => !whyUntagged(frame));
  const first = shown.at(0) ?? described[0];
  const bags = await Promise.all(shown.map(({ pixels }) => encoder.encode(pixels, signal)));
  const bag = bags.length > 1 ? serialiseBag(mergeBags(bags.map(parseBag))) : bags.at(0);
  return { width: first.width, height: first.height, video, detail: first.detail, warnings: warningsOf(first), bag };
}

function warningsOf(sight: Omit<Sight, "video">): string[] {
  const reason = whyUntagged(sight);
  return !reason || sight.warnings.includes(reason) ? sight.warnings : [...sight.warnings, reason];
}

export async function judgeSight(
  engine: Pick<Engine, "judge">,
  sight: Sight,
  words: ReadyVocabulary,
  request: Request,
  signal?: AbortSignal,
): Promise<Judgement & { warnings: string[] }> {
  const warnings = warningsOf(sight);
  // A catalogue may hold a bag for a picture that shows nothing.
  if (!sight.bag || whyUntagged(sight)) return { warnings, tags: [], chosen: [], locations: [] };
  const judgement = await engine.judge(sight.bag, words, request, signal);
  if (!sight.video) return { warnings, ...judgement };
  // A video's regions come from several frames, so they have no place.
  const unplaced = <T>(items: T[]) => items.map((item) => ({ ...item, box: null }));
  return { warnings, ...judgement, tags: unplaced(judgement.tags), locations: unplaced(judgement.locations) };
}

export async function tagSight(
  engine: Pick<Engine, "judge">,
  sight: Sight,
  words: ReadyVocabulary,
  options: TagOptions,
): Promise<Omit<TaggedPhoto, "path">> {
  const request = requestOf(options, words);
  const { tags, confidences, warnings } = await judgeSight(engine, sight, words, request, options.signal);
  const result = { status: "ok" as const, width: sight.width, height: sight.height, warnings, tags };
  if (!options.scores) return result;
  const scores = words.vocabulary.entries.flatMap(({ id, sayable }, index) =>
    sayable ? [[id, confidences?.[index] ?? 0]] : [],
  );
  return { ...result, scores: Object.fromEntries(scores) };
}
