import { overriding } from "../config/options.js";
import { packagePath } from "../core/files.js";
import type { Engine } from "../tagger/engine.js";
import { requestOf } from "../tagger/request.js";
import { see } from "../tagger/sight.js";
import { type Context, modelOf, nameOf } from "./context.js";
import { remembered, type Settings, settingsIn, taggingOf } from "./settings.js";
import type { IndexOptions } from "./types.js";
import { type Tools, Updater } from "./updater.js";

/**
 * Makes a run's settings the catalogue's, once they are known to work, and gives the means to apply them.
 * When they are the last run's, no model is opened until there is something for it to do.
 */
export async function adoptSettings(context: Context, options: IndexOptions) {
  const { catalogue } = context;
  const own = settingsIn(overriding(options.defaults ? {} : kept(context, options), settingsIn(options)));
  const settings = context.settings(own);
  const tagging = await taggingOf(settings);
  let opened: Promise<Tools> | undefined;
  const open = async (): Promise<Tools> => {
    const engine = await (options.reencode ? context.engine(settings) : context.fittingEngine(settings));
    const words = await engine.vocabulary(settings);
    await engine.embedder.release();
    return { engine, encoder: engine, words, request: requestOf(settings, words), model: modelOf(engine), tagging };
  };
  const tools = () => {
    opened ??= open();
    return opened;
  };

  let stale: Set<number> | undefined;
  const isSame =
    tagging === catalogue.setting("tagging") && JSON.stringify(own) === JSON.stringify(remembered(catalogue));
  if (options.reencode || !isSame) {
    const [{ model }, engine] = [await tools(), await context.engine(settings)];
    if (options.reencode) {
      stale = catalogue.pictures.madeOtherwise("encoder", engine.id);
      context.notice(await estimate(engine, stale.size));
    }
    catalogue.database.transaction(() => {
      for (const [name, value] of Object.entries({ options: own, tagging, model, modelName: nameOf(engine) }))
        catalogue.setSetting(name, value);
    });
  }
  const model = String(catalogue.setting("model"));
  stale ??= catalogue.pictures.madeOtherwise("model", model);
  const untagged = () => catalogue.pictures.taggedOtherwise(model, tagging);
  return { updater: new Updater(catalogue, tools, stale, options.signal), stale, untagged };
}

/** A head cannot follow the catalogue to another model. */
function kept(context: Context, options: IndexOptions): Settings {
  const { head, ...rest } = remembered(context.catalogue);
  const { model = rest.model } = settingsIn(options);
  return options.reencode && model !== rest.model ? rest : { ...rest, head };
}

async function estimate(engine: Engine, pictures: number): Promise<string> {
  if (pictures === 0) return "No picture needs to be encoded again.";
  const round = () =>
    Promise.all(Array.from({ length: engine.threads }, () => see(engine, packagePath("examples/beach.jpg"))));
  await round();
  const startMs = performance.now();
  await round();
  const minutes = ((performance.now() - startMs) * pictures) / engine.threads / 60_000;
  const time = minutes > 90 ? `${(minutes / 60).toFixed(1)} hours` : `${Math.ceil(minutes)} min`;
  return `${pictures} pictures will be encoded again, in about ${time}. It is safe to stop, and the next run carries on.`;
}
