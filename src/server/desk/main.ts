// The thread that answers requests from the catalogue and the model, so that the event loop never waits for either.
import { workerData } from "node:worker_threads";
import { Catalogue } from "../../catalogue/catalogue.js";
import { cataloguePath } from "../../config/folders.js";
import type { TaggerEvent } from "../../core/records.js";
import { renderJpeg } from "../../image/preview.js";
import { Context } from "../../library/context.js";
import { Searcher } from "../../library/searcher.js";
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
const searcher = new Searcher(context);

const functions = {
  ...uploadDesk(context, setup.settings),
  ...photoDesk(catalogue, searcher, setup.immich),
  ...reviewDesk(catalogue, words, (fingerprints, change) =>
    searcher.acrossVerdicts(() => counts.acrossVerdicts(fingerprints, change)),
  ),
  ...studyDesk(context, words),
  renderJpeg,
  tagTree: () => counts.tree(),
  suggest: (text: string, limit: number) => words.suggest(text, limit),
  ready: () => true,
  runs: () => catalogue.journal.summaries(),
  close: () => context.close(),
};

export type DeskFunctions = typeof functions;
offer(functions);
