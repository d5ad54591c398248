import type { ErrorRecord } from "../base/errors.js";
import type { Device, Listener, Precision, Quality, Tag } from "../base/records.js";
import type { WordOptions } from "./score/vocabularies.js";

/** A path, a `file:` URL, or a file's bytes. */
export type Photo = string | URL | Uint8Array | ArrayBuffer;

/** Which tags to give. Set them once in `openTagger`, or for one call. */
export interface ChoiceOptions extends Omit<WordOptions, "withoutProbes"> {
  /** The most tags for a photo. Default 7. */
  limit?: number;
  /** The least confidence for a tag. Default 0.65, or for a head's own tags the head's. */
  minConfidence?: number;
  /** `diverse` (the default) gives no two alike; `top` gives the most confident, alike or not; `sample` draws one of the good lists. */
  select?: "diverse" | "top" | "sample";
  /** Which list `sample` draws. Default 0. */
  seed?: number;
  /** Adds every vocabulary tag's confidence to the result. */
  scores?: boolean;
}

export interface TagOptions extends ChoiceOptions {
  signal?: AbortSignal;
}

export interface MachineOptions {
  /** A folder with a SigLIP model. By default, SigLIP 2 B/16 is fetched from the Hugging Face hub. */
  model?: string;
  /** Default `balanced`. `thorough` finds small things and gives tighter boxes. */
  quality?: Quality;
  /** Default `int8`. */
  precision?: Precision;
  /** Default `cpu`. `auto` takes a GPU that agrees with the CPU and is faster, and otherwise the CPU. */
  device?: Device | "auto";
  /** The most inference threads. By default, one for each core that free memory allows. */
  threads?: number;
  /** Forbids fetching. */
  offline?: boolean;
  /** By default FEWTAGS_CACHE_DIR, or the user's cache folder. */
  cacheDir?: string;
  /** Told of downloads, new words and fallbacks. The library itself never prints. */
  onEvent?: Listener;
  /** Aborts the opening, and nothing after it. */
  signal?: AbortSignal;
}

export interface TaggerOptions extends MachineOptions, ChoiceOptions {}

export interface TaggedPhoto {
  /** Null when the photo was given as bytes. */
  path: string | null;
  status: "ok";
  /** Of the upright photo, in pixels. */
  width: number;
  height: number;
  warnings: string[];
  /** The most worth saying first. */
  tags: Tag[];
  /** With the `scores` option: each tag's confidence, by id. */
  scores?: Record<string, number>;
}

export interface FailedPhoto {
  path: string | null;
  status: "failed";
  error: ErrorRecord;
}

export type PhotoResult = TaggedPhoto | FailedPhoto;

export interface Tagger {
  /** The precision in use on the CPU: `fp32` if int8 failed its check on this processor. */
  readonly precision: Precision;
  /** Where the backbone runs, which for `auto` is what it chose. */
  readonly device: Device;
  readonly threads: number;
  /** Rejects with a `FewtagsError` if the photo cannot be tagged. */
  tag(photo: Photo, options?: TagOptions): Promise<TaggedPhoto>;
  /** Results come in the photos' order, and a bad photo is a result. Only a few photos are taken ahead of the consumer. */
  tagMany(
    photos: Iterable<Photo> | AsyncIterable<Photo>,
    options?: TagOptions,
  ): AsyncGenerator<PhotoResult, void, undefined>;
  /** Finishes the calls under way, refuses new ones, and frees the threads. */
  close(): Promise<void>;
}
