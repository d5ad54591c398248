export type { CataloguedPhoto, ReviewedTag, UnreadablePhoto } from "../catalogue/records.js";
export type { Hit } from "../search/snapshot.js";
export type { ExportOptions, ExportReport } from "./exporter.js";
export type { LearnedWord, LearnOptions, LearnProgress, LearnReport, LeftOutWord, Measures } from "./learn-types.js";
export { type Library, openLibrary } from "./library.js";
export type { Review } from "./review.js";
export type { SearchOptions, SearchResult } from "./searcher.js";
export type { Settings } from "./settings.js";
export type { Failure, IndexOptions, IndexProgress, IndexReport, LibraryOptions, LibraryStatus } from "./types.js";
