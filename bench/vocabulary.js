// What the built-in vocabulary adds to a photo's time: tagging it, against only decoding and encoding it.
import { decodePhoto } from "../dist/tagger/decode/decode.js";
import { Engine } from "../dist/tagger/engine.js";
import { requestOf } from "../dist/tagger/request.js";
import { race } from "./race.js";

export default async function (paths, count = 60) {
  const engine = await Engine.open({ threads: 1 });
  const words = await engine.vocabulary({});
  const encode = async (path) => engine.encode((await decodePhoto(path, engine.size)).pixels);
  await race(paths.slice(0, count), {
    "file to tags": async (path) => engine.tag(await encode(path), words, requestOf({})),
    "file to bag": encode,
  });
  await engine.close();
}
