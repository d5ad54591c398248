export { type Indexing, tagImmich, undoImmich, watchImmich } from "./jobs.js";
export { previewOf } from "./preview.js";
export type {
  AssetChange,
  AssetFinding,
  ImmichOptions,
  ImmichReport,
  ImmichUndoOptions,
  ImmichUndoReport,
  ImmichWatchOptions,
} from "./types.js";
