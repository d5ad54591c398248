import type { TrainingConfig } from "../fit/fit-head.js";
import { conse } from "./conse.js";
import { dppIdentity, dppSimilarity } from "./dpp.js";
import { leml } from "./leml.js";
import type { Method } from "./method.js";
import { type BagTrainingData, milMethod, untrained } from "./mil.js";
import { mlMg } from "./ml-mg.js";

/** The head of Rahman and Khan, as their paper trains it. */
const PAPER_HEAD: Partial<TrainingConfig> = { loss: "ranking", ownWeights: false };

/** Every scoring method, by its name on the command line. `chosen` holds the settings that were asked for. */
export function methodsWith(chosen: Partial<TrainingConfig> = {}) {
  return {
    untrained,
    fewtags: milMethod({}),
    "deep-mil": milMethod({ ...PAPER_HEAD, pooling: chosen.pooling ?? "max" }),
    "whole-photo": milMethod({ ...PAPER_HEAD, bagSize: 1 }),
    // A network from the whole photo to one direction in word space, learned from nothing.
    fast0tag: milMethod({ ...PAPER_HEAD, bagSize: 1, residual: false, hidden: 2048 }),
    conse,
    leml,
    "ml-mg": mlMg,
    "dpp-i": dppIdentity,
    "dpp-s": dppSimilarity,
  } satisfies Record<string, Method<BagTrainingData>>;
}
