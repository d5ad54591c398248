import type { BagEncoder, Detail } from "../core/records.js";
import { decodePhoto, type PhotoSource } from "../image/decode.js";
import type { Engine } from "./engine.js";
import { detailOf, limitIfFeatureless } from "./featureless.js";
import type { Judgement, Request } from "./request.js";
import type { ReadyVocabulary } from "./vocabularies.js";

/** All that tagging needs of a file, whatever the words. */
export interface Sight {
  /** Of the upright original. */
  width: number;
  height: number;
  video: boolean;
  detail: Detail;
  warnings: string[];
  /** Undefined for a blank picture. */
  bag?: Uint8Array;
}

export async function see(encoder: BagEncoder, source: PhotoSource, signal?: AbortSignal): Promise<Sight> {
  const photo = await decodePhoto(source, encoder.size);
  const { width, height, warnings } = photo;
  const bag = photo.blank ? undefined : await encoder.encode(photo.pixels, signal);
  return { width, height, video: false, detail: detailOf(photo), warnings, bag };
}

export async function judgeSight(
  engine: Pick<Engine, "judge">,
  sight: Sight,
  words: ReadyVocabulary,
  asked: Request,
  signal?: AbortSignal,
): Promise<Judgement & { warnings: string[] }> {
  const { request, warnings } = limitIfFeatureless(asked, sight);
  if (!sight.bag) return { warnings, tags: [], chosen: [], locations: [] };
  return { warnings, ...(await engine.judge(sight.bag, words, request, signal)) };
}
