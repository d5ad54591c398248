// Fitting a head against encoding its photos once, and the fitting's peak memory. FOLDER is a data set. The encoding
// is timed on an even sample of the train split, and scaled to all of it.
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { mapAhead } from "../dist/base/concurrency.js";
import { decodePhoto } from "../dist/tagger/decode/decode.js";
import { Engine } from "../dist/tagger/engine.js";
import { encodePhotos } from "../dist/train/bags/encode-photos.js";
import { readDataset, splitOf } from "../dist/train/datasets/dataset.js";
import { train } from "../dist/train/index.js";

const SAMPLE = 300;

export default async function () {
  const folder = process.argv[3];
  const photos = splitOf(await readDataset(folder), "train");
  const sample = photos.filter((_, at) => at % Math.ceil(photos.length / SAMPLE) === 0);
  const engine = await Engine.open();
  await encodePhotos(engine, photos);
  const encode = async ({ path }) => engine.encode((await decodePhoto(path, engine.size)).pixels);
  await Promise.all(sample.slice(0, engine.inFlight).map(encode));
  let startMs = performance.now();
  for await (const _ of mapAhead(sample, engine.inFlight + 2, encode));
  const encoding = ((performance.now() - startMs) * photos.length) / sample.length / 1000;
  await engine.close();

  const scratch = await mkdtemp(join(tmpdir(), "fewtags-"));
  startMs = performance.now();
  await train(folder, { out: join(scratch, "head.safetensors") });
  const fitting = (performance.now() - startMs) / 1000;
  await rm(scratch, { recursive: true });
  console.log(
    `encoding ${photos.length} photos: ${encoding.toFixed(0)} s; training on their cached bags: ${fitting.toFixed(0)} s`,
  );
  console.log(
    `training / encoding: ${(fitting / encoding).toFixed(2)}; peak ${((process.resourceUsage().maxRSS * 1024) / 1e6).toFixed(0)} MB`,
  );
}
