import type { Listener } from "../../base/records.js";
import type { Tower } from "./tower.js";

export interface TextFiles {
  tower: Tower;
  tokenizerPath: string;
  /** Used when the tokenizer's own file names no padding. */
  padToken: number;
}

/** A SigLIP model whose vision tower is on disk. */
export interface Model {
  /** What people know it by. */
  name: string;
  vision: Tower;
  /** The path of the head that it was trained with, if any. */
  head?: string;
  /** The SHA-256 of the text tower's tensors, which is known without fetching them. */
  textId: string;
  /** The text tower's `key`. */
  textKey: string;
  /** Finds the text tower, fetching it if need be. */
  text(signal?: AbortSignal): Promise<TextFiles>;
}

export interface ModelOptions {
  cacheDir: string;
  offline?: boolean;
  onEvent?: Listener;
  signal?: AbortSignal;
}
