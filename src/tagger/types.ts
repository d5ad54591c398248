import type { ErrorRecord } from "../base/errors.js";
import type { OptionsOf } from "../base/options/option.js";
import type { CHOICE_OPTIONS, MACHINE_OPTIONS } from "../base/options/options.js";
import type { Device, Listener, Precision, Tag } from "../base/records.js";

/** A path, a `file:` URL, or a file's bytes. */
export type Photo = string | URL | Uint8Array | ArrayBuffer;

/** Which tags to give. Set them once in `openTagger`, or for one call. */
export interface ChoiceOptions extends OptionsOf<typeof CHOICE_OPTIONS> {}

export interface TagOptions extends ChoiceOptions {
  signal?: AbortSignal;
}

export interface MachineOptions extends OptionsOf<typeof MACHINE_OPTIONS> {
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
