// A library of `count` photos, at two threads. It is filled by a STAND-IN encoder, which gives tiny generated files
// the real bags and tags of FOLDER's first photos in turn. Everything that is timed uses the real model.
import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, mkdtempSync, readdirSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { extname, join } from "node:path";
import sharp from "sharp";
import { mapAhead } from "../dist/base/concurrency.js";
import { packagePath } from "../dist/base/files.js";
import { seededRandom } from "../dist/base/math/random.js";
import { range } from "../dist/base/math/vectors.js";
import { Library, openLibrary } from "../dist/library/library.js";
import { Engine } from "../dist/tagger/engine.js";
import { cachedBag } from "../dist/train/bags/encode-photos.js";
import { race, showPeak } from "./race.js";

export const REAL_BAGS = 300;
const [IN_A_FOLDER, ENCODED, RETAGGED] = [200, 100, 2000];

export async function makeFiles(folder, count) {
  const random = seededRandom(1);
  const make = (at) => {
    const path = join(folder, `${Math.floor(at / IN_A_FOLDER)}`);
    mkdirSync(path, { recursive: true });
    const data = new Uint8Array(8 * 8 * 3).map(() => 255 * random());
    return sharp(data, { raw: { width: 8, height: 8, channels: 3 } })
      .resize(32, 32, { kernel: "nearest" })
      .toFile(join(path, `IMG_${at}.jpg`));
  };
  for await (const _ of mapAhead(range(count), 4, make));
}

export const standIn =
  (paths, engines = Engine) =>
  async (options) => {
    const engine = await engines.open(options);
    const bags = [];
    for await (const bag of mapAhead(paths, 4, (path) => cachedBag(engine, path, engine.cacheDir))) bags.push(bag);
    // bench/against.js passes the engine of an earlier build, where the method may have its earlier name.
    const method = engine.tag ? "tag" : "judge";
    const [tag, tagged] = [engine[method].bind(engine), new Map()];
    let given = 0;
    engine.encode = async () => bags[given++ % bags.length];
    engine[method] = (bag, ...rest) => tagged.get(bag) ?? tagged.set(bag, tag(bag, ...rest)).get(bag);
    return engine;
  };

function listAndStat(folder) {
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    (entry.isDirectory() ? listAndStat : statSync)(join(folder, entry.name));
  }
}

/** Milliseconds a photo, from the first report of a stage to the one at `count`, where the run is stopped. */
async function paceOf(library, folders, options, count) {
  const [stop, marks] = [new AbortController(), []];
  const onProgress = ({ done }) => {
    marks.push({ done, ms: performance.now() });
    if (done >= count) stop.abort();
  };
  await library.index(folders, { ...options, onProgress, signal: stop.signal }).catch((error) => {
    if (!stop.signal.aborted) throw error;
  });
  const [first, last] = [marks.find(({ done }) => done >= count / 10), marks.at(-1)];
  return (last.ms - first.ms) / (last.done - first.done);
}

export default async function (paths, count = 10_000) {
  const root = mkdtempSync(join(tmpdir(), "fewtags-"));
  process.on("exit", () => rmSync(root, { recursive: true }));
  const [many, real] = ["many", "real"].map((name) => join(root, name));
  const options = { catalogue: join(root, "catalogue.sqlite"), threads: 2 };
  await makeFiles(many, Number(count));
  const filling = await Library.open(options, standIn(paths.slice(0, REAL_BAGS)));
  const { encoded } = await filling.index([many]);
  await filling.close();
  console.log(`${encoded} photos, ${(statSync(options.catalogue).size / encoded / 1000).toFixed(1)} KB each`);

  await race(range(9), {
    "unchanged index": async () => {
      const library = await openLibrary(options);
      await library.index([many]).finally(() => library.close());
    },
    "list and stat": () => listAndStat(many),
  });

  const library = await openLibrary(options);
  mkdirSync(real);
  for (const [at, path] of paths.slice(0, ENCODED).entries()) copyFileSync(path, join(real, at + extname(path)));
  const encoding = await paceOf(library, [real], {}, ENCODED);
  const retagging = await paceOf(library, [real], { limit: 8 }, RETAGGED);
  console.log(
    `encoding ${encoding.toFixed(1)} ms a photo, retagging ${retagging.toFixed(2)}: ${(encoding / retagging).toFixed(1)}×`,
  );
  showPeak("after indexing");
  await library.close();

  // Searching is another command, with memory of its own.
  execFileSync(process.execPath, [packagePath("bench/main.js"), "search", options.catalogue], { stdio: "inherit" });
}
