export { type Indexing, tagImmich, undoImmich, watchImmich } from "./jobs.js";
export type { ImmichOptions, ImmichUndoOptions, ImmichWatchOptions } from "./options.js";
export { previewOf } from "./preview.js";
export type { AssetChange, AssetFinding, ImmichReport, ImmichUndoReport } from "./types.js";
