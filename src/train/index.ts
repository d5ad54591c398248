export type { TrainingProgress, TrainOptions } from "./options.js";
export { type TrainingReport, train } from "./train.js";
