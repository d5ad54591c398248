export { type ErrorCode, type ErrorRecord, FewtagsError } from "./core/errors.js";
export type { Box, Device, Precision, Tag, TaggerEvent } from "./core/records.js";
export { openTagger } from "./tagger/tagger.js";
export type {
  FailedPhoto,
  Photo,
  PhotoResult,
  TaggedPhoto,
  Tagger,
  TaggerOptions,
  TagOptions,
} from "./tagger/types.js";
