import { rowsOf } from "../math/matrix.js";
import { rankingMeasures } from "../metrics/ranking.js";
import { HeadNet } from "../mil/head-net.js";
import type { Tensors } from "../onnx/tape.js";
import { marginalLogits, type TagMatrix } from "../tagger/trained.js";
import { calibrate } from "./calibrate.js";
import type { Example } from "./examples.js";
import { fitHead, logitsOf, type Recipe, type StepListener } from "./fit-head.js";

/** Fits and calibrates a head. With `refit`, the weights come from as many epochs again on both parts together. */
export async function learnHead(
  train: readonly Example[],
  validation: readonly Example[],
  tagMatrix: TagMatrix,
  recipe: Recipe,
  refit: boolean,
  listenerOf?: (stage: "fitting" | "refitting") => StepListener,
) {
  const fit = await fitHead(train, validation, tagMatrix, recipe, listenerOf?.("fitting"));
  const measured = await calibrationOf(fit.weights, validation, recipe);
  if (!refit) return { ...fit, ...measured };
  const { weights } = await fitHead(
    [...train, ...validation],
    [],
    tagMatrix,
    { ...recipe, epochs: fit.bestEpoch },
    listenerOf?.("refitting"),
  );
  return { ...fit, ...measured, weights };
}

/** [photos][tags]: the log-odds that each tag is true, before calibration. */
export async function headScores(
  weights: Tensors,
  examples: readonly Example[],
  recipe: Recipe,
): Promise<Float32Array[]> {
  const net = await HeadNet.open(recipe, weights.centres.shape[1], "nothing", recipe.threads);
  const logits = await logitsOf(net, weights, examples).finally(() => net.release());
  return rowsOf(logits).map((row) => marginalLogits(weights, row));
}

/** How some weights do on held-out photos, and the calibration that those give them. */
export async function calibrationOf(weights: Tensors, validation: readonly Example[], recipe: Recipe) {
  const [scores, truth] = [await headScores(weights, validation, recipe), validation.map(({ tags }) => tags)];
  return { after: rankingMeasures(scores, truth), ...calibrate(scores, truth, recipe.loss !== "ranking") };
}
