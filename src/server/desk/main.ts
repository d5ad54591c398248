// The thread that answers requests from the catalogue and the model, so that the event loop never waits for either.
import { workerData } from "node:worker_threads";
import { Catalogue } from "../../catalogue/catalogue.js";
import { cataloguePath } from "../../config/folders.js";
import type { TaggerEvent } from "../../core/records.js";
import { renderJpeg } from "../../image/preview.js";
import { listRuns } from "../../keywords/history.js";
import { Context } from "../../library/context.js";
import { Engine } from "../../tagger/engine.js";
import type { Setup } from "../options.js";
import { emit, offer } from "../remote.js";
import { photoDesk } from "./photos.js";
import { reviewDesk } from "./reviews.js";
import { studyDesk } from "./study.js";
import { TagCounts } from "./tag-counts.js";
import { uploadDesk } from "./uploads.js";
import { WordList } from "./word-list.js";

const setup: Setup = workerData;
const catalogue = await Catalogue.open(cataloguePath(setup.library.catalogue));
const context = new Context(catalogue, { ...setup.library, onEvent: emit<TaggerEvent> }, Engine.open);
const words = new WordList(context);
const counts = new TagCounts(catalogue);

const functions = {
  ...uploadDesk(context, setup.settings),
  ...photoDesk(context, setup.immich),
  ...reviewDesk(catalogue, words),
  ...studyDesk(context, words),
  renderJpeg,
  ready: () => true,
  tagTree: () => counts.tree(),
  suggest: (text: string, limit: number) => words.suggest(text, limit),
  runs: () => listRuns(catalogue),
  close: () => context.close(),
};

export type DeskFunctions = typeof functions;
offer(functions);
