import { type Matrix, rowsOf, stack } from "../../base/math/matrix.js";
import { range } from "../../base/math/vectors.js";
import { type TagMatrix, withTags } from "../../tagger/score/head-scorer.js";
import type { InstanceScorer } from "../../tagger/score/instance-scorer.js";
import { examplesOf } from "../fit/examples.js";
import type { TrainingConfig } from "../fit/fit-head.js";
import { renumbered } from "../fit/tag-set.js";
import { headScores, trainHead } from "../fit/train-head.js";
import type { Method, Sample, ScoreFunction, TrainingData } from "./method.js";

/** A problem, with what the methods that read whole bags need too. */
export interface BagTrainingData extends TrainingData {
  /** For every tag, seen or not. */
  tagMatrix: TagMatrix;
  config: TrainingConfig;
  scorer: InstanceScorer;
  /** The log-odds of the tagger with no head. */
  untrained: ScoreFunction;
}

export const untrained: Method<BagTrainingData> = { isZeroShot: true, fit: async (problem) => problem.untrained };

/** A head as `fewtags train` fits it, but with no refit, so that it has seen no more photos than the other methods. */
export function milMethod(changes: Partial<TrainingConfig>): Method<BagTrainingData> {
  return {
    isZeroShot: true,
    async fit(problem) {
      const { tagMatrix, scorer } = problem;
      const config = { ...problem.config, ...changes };
      const trained = range(problem.seen).filter((tag) => problem.train.some(({ tags }) => tags.has(tag)));
      const rows = rowsOf(tagMatrix.matrix);
      const ofTrained = {
        matrix: stack(trained.map((tag) => rows[tag])),
        offsets: Float32Array.from(trained, (tag) => tagMatrix.offsets[tag]),
      };
      const prepare = (samples: readonly Sample[]) => examplesOf(renumbered(samples, trained), config.bagSize, scorer);
      const { weights, calibration } = await trainHead(
        await prepare(problem.train),
        await prepare(problem.validation),
        ofTrained,
        config,
        false,
      );
      const [scale, shift] = calibration;
      return async (bags): Promise<Matrix> => {
        const examples = await examplesOf(
          bags.map((bag) => ({ bag })),
          config.bagSize,
          scorer,
        );
        const { kernel: _, ...shared } = weights;
        const calibrated = async (of: typeof weights) =>
          (await headScores(of, examples, config)).map((row) => row.map((score) => scale * score + shift));
        // As in the tagger, a head with weights of each tag's own leaves the other words alone.
        const all = config.ownWeights
          ? await problem.untrained(bags)
          : stack(await calibrated(withTags(shared, tagMatrix)));
        const scores = stack(rowsOf(all));
        for (const [photo, row] of (await calibrated(weights)).entries()) {
          for (const [at, tag] of trained.entries()) scores.data[photo * scores.columns + tag] = row[at];
        }
        return scores;
      };
    },
  };
}
