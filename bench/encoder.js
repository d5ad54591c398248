// The int8 encoder against our fp32 graph, on one thread: time, and agreement of the whole photo's embedding.

import { cosine, mean } from "../dist/base/math/vectors.js";
import { cacheFolder } from "../dist/base/options/folders.js";
import { decodePhoto } from "../dist/tagger/decode/decode.js";
import { Engine } from "../dist/tagger/engine.js";
import { VisionEncoder } from "../dist/tagger/model/vision-encoder.js";
import { knownVisionSetup } from "../dist/tagger/model/vision-setup.js";
import { race } from "./race.js";

export default async function (paths, count = 60) {
  const contestants = {};
  const embeddings = { fp32: [], int8: [] };
  let size;
  for (const precision of ["fp32", "int8"]) {
    const engine = await Engine.open({ precision });
    const { graphs, arithmetic } = await knownVisionSetup(engine.model.vision, precision, cacheFolder());
    size = engine.size;
    await engine.close();
    const encoder = new VisionEncoder(graphs);
    contestants[arithmetic] = async ({ pixels }) => embeddings[precision].push(await encoder.embed(pixels));
  }
  await race(await Promise.all(paths.slice(0, count).map((path) => decodePhoto(path, size))), contestants);
  const cosines = embeddings.fp32.map((embedding, at) => cosine(embedding, embeddings.int8[at])).slice(1);
  console.log(`cosine: mean ${mean(cosines).toFixed(4)}, least ${Math.min(...cosines).toFixed(4)}`);
}
