import { z } from "zod";
import type { Listener } from "../base/records.js";
import { POOLINGS, type Pooling } from "../tagger/mil/pooling.js";
import type { MachineOptions } from "../tagger/types.js";
import { DEFAULT_RECIPE, type Recipe } from "./fit/fit-head.js";
import { LOSSES, type Loss } from "./fit/objective.js";

/** How a head is fitted. */
export interface RecipeOptions {
  /** Default `joint`. */
  loss?: Loss;
  /** Default `soft`. */
  pooling?: Pooling;
  /** From 1, the whole photo alone, to 64, the default. */
  bagSize?: number;
  /** Default true. Without weights of their own for the trained tags, the head scores every word. */
  ownWeights?: boolean;
  /** The most passes over the photos. Default 30. */
  epochs?: number;
  /** Default 0. */
  seed?: number;
}

/** Where labelled photos, and what is known of their tags, are found. */
export interface DataOptions {
  /** The folder that the labels' file names are relative to. */
  images?: string;
  /** The path of a keyword file with the tags' parents and synonyms. By default, `hierarchy.txt` beside the labels. */
  hierarchy?: string;
  /** The path of a GloVe or word2vec text file, for the tag matrix. */
  wordVectors?: string;
}

/** `done` of `total` photos have been through a stage. Later releases may add stages. */
export interface TrainingProgress {
  stage: "encoding" | "fitting" | "refitting" | "finetuning";
  /** From 1; 0 while a stage prepares. */
  epoch: number;
  done: number;
  total: number;
}

export interface TrainOptions extends MachineOptions, RecipeOptions, DataOptions {
  /** The head's file, or with `finetuneBlocks` the model's folder. */
  out: string;
  /** Default true: once the validation part has said when to stop, fit again on all the photos. */
  refit?: boolean;
  /** Also trains this many of the backbone's last blocks. */
  finetuneBlocks?: number;
  /** The most passes for that. Default 3. */
  finetuneEpochs?: number;
  onEvent?: Listener;
  onProgress?: (progress: TrainingProgress) => void;
  /** Stops the training between two steps. */
  signal?: AbortSignal;
}

const path = z.string("a path").min(1, "a path");
const flag = z.boolean("true or false");
const from = (least: number, most = Number.MAX_SAFE_INTEGER) => {
  const what = `a whole number from ${least} ${most === Number.MAX_SAFE_INTEGER ? "up" : `to ${most}`}`;
  return z.int(what).min(least, what).max(most, what);
};

export const RECIPE_OPTIONS = {
  loss: z.enum(LOSSES, LOSSES.join(" or ")),
  pooling: z.enum(POOLINGS, POOLINGS.join(" or ")),
  bagSize: from(1, 64),
  ownWeights: flag,
  epochs: from(1),
  seed: z.int("a whole number"),
};

export const DATA_OPTIONS = { images: path, hierarchy: path, wordVectors: path };

export const TRAIN_OPTIONS = {
  ...RECIPE_OPTIONS,
  ...DATA_OPTIONS,
  out: path,
  refit: flag,
  finetuneBlocks: from(0),
  finetuneEpochs: from(1),
};

export function recipeOf(options: RecipeOptions & DataOptions, threads: number): Recipe {
  const given = Object.entries(options).filter(([option, value]) => option in RECIPE_OPTIONS && value !== undefined);
  return { ...DEFAULT_RECIPE, ...Object.fromEntries(given), residual: options.wordVectors === undefined, threads };
}
