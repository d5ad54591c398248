export type { RunSummary } from "../catalogue/journal.js";
export type { Act, CataloguedPhoto, ReviewedTag, UnreadablePhoto } from "../catalogue/records.js";
export type { Application } from "../keywords/applications.js";
export type { ChangedFile, FailedFile, FileChange, Finding, SkippedFile } from "../keywords/changes.js";
export type { HistoryCounts } from "../keywords/history.js";
export type { UndoOptions, UndoReport } from "../keywords/undo.js";
export type { WriteOptions, WriteReport } from "../keywords/write.js";
export type { Hit } from "../search/snapshot.js";
export type { ExportOptions, ExportReport } from "./exporter.js";
export type {
  LearnedWord,
  LearnOptions,
  LearnProgress,
  LearnReport,
  LeftOutWord,
  Measures,
  UnlearnOptions,
  UnlearnReport,
} from "./learn-types.js";
export { type Library, openLibrary } from "./library.js";
export type { Review } from "./review.js";
export type { SearchOptions, SearchResult } from "./searcher.js";
export type { Settings } from "./settings.js";
export type {
  Failure,
  IndexOptions,
  IndexProgress,
  IndexReport,
  LibraryOptions,
  LibraryStatus,
  VerdictMove,
} from "./types.js";
