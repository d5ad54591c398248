import { subtle } from "node:crypto";
import { RecentMap } from "../../core/recent-map.js";
import { heatOf } from "../../draw/heat-map.js";
import type { Context } from "../../library/context.js";
import { inForce, type Settings } from "../../library/settings.js";
import type { Engine } from "../../tagger/engine.js";
import { explainPhoto } from "../../tagger/explain.js";
import { type Sight, see, tagSight } from "../../tagger/sight.js";
import type { ExplainQuery, Explanation, TaggedUpload, TagQuery } from "../schemas/uploads.js";

const KEPT_SIGHTS = 32;

/** Uploads are tagged by the catalogue's settings, under the server's own, under those of the request. */
export function uploadDesk(context: Context, own: Settings) {
  const sights = new RecentMap<Sight>(KEPT_SIGHTS);

  async function sightOf(engine: Engine, bytes: Uint8Array): Promise<Sight> {
    const digest = await subtle.digest("SHA-256", bytes as Uint8Array<ArrayBuffer>);
    const key = `${engine.id} ${Buffer.from(digest).toString("hex")}`;
    const sight = sights.get(key) ?? (await see(engine, bytes));
    sights.set(key, sight);
    return sight;
  }

  async function prepare(bytes: Uint8Array, asked: Settings) {
    const options = inForce(inForce(context.settings(), own), asked);
    const engine = await context.engine(options);
    return { engine, options, words: await engine.vocabulary(options), sight: await sightOf(engine, bytes) };
  }

  return {
    async tag(bytes: Uint8Array, { scores, ...asked }: TagQuery): Promise<TaggedUpload> {
      const { engine, options, words, sight } = await prepare(bytes, asked);
      return { path: null, ...(await tagSight(engine, sight, words, { ...options, scores })) };
    },

    async explain(bytes: Uint8Array, { word = [], ...asked }: ExplainQuery): Promise<Explanation> {
      const { engine, options, sight } = await prepare(bytes, asked);
      const { words, ...explained } = await explainPhoto(engine, bytes, word, options, sight);
      const heatMaps = words.map(({ patches, ...found }) => ({
        ...found,
        grid: Math.sqrt(patches.length),
        heat: Array.from(patches, (score) => Math.round(1000 * heatOf(score)) / 1000),
      }));
      return { width: sight.width, height: sight.height, ...explained, words: heatMaps };
    },
  };
}
