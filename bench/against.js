// An unchanged index and retagging, in turn with an earlier release: `other` is a built checkout of it. That release
// fills the catalogue as bench/library.js does, and this one works on a migrated copy. One photo in twenty has verdicts.
import { copyFileSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { range } from "../dist/base/math/vectors.js";
import { openLibrary } from "../dist/library/library.js";
import { makeFiles, REAL_BAGS, standIn } from "./library.js";
import { race } from "./race.js";

const RETAGGED = 2000;

async function retag(library, limit) {
  const stop = new AbortController();
  const onProgress = ({ done }) => done >= RETAGGED && stop.abort();
  await library.index([], { limit, onProgress, signal: stop.signal }).catch((error) => {
    if (!stop.signal.aborted) throw error;
  });
}

export default async function (paths, other, count = 10_000) {
  const root = mkdtempSync(join(tmpdir(), "fewtags-"));
  process.on("exit", () => rmSync(root, { recursive: true }));
  const load = (path) => import(pathToFileURL(resolve(other, "dist", path)));
  const [earlier, { Engine }] = await Promise.all([load("library/library.js"), load("tagger/engine.js")]);
  const [now, then] = ["now", "then"].map((name) => ({ catalogue: join(root, `${name}.sqlite`), threads: 2 }));
  await makeFiles(join(root, "many"), Number(count));
  const filling = await earlier.Library.open(then, standIn(paths.slice(0, REAL_BAGS), Engine));
  const { encoded } = await filling.index([join(root, "many")], { exclude: ["private"] });
  const judged = range(Math.floor(encoded / 20)).map((at) => 20 * at + 1);
  await filling.review(judged, { accept: ["pets|Rex"], reject: ["person"] });
  await filling.close();
  copyFileSync(then.catalogue, now.catalogue);

  const startMs = performance.now();
  await (await openLibrary(now)).close();
  console.log(`${encoded} photos, migrated in ${(performance.now() - startMs).toFixed(0)} ms`);
  const index = (open, options) => async () => {
    const library = await open(options);
    await library.index().finally(() => library.close());
  };
  await race(range(15), { "unchanged index": index(openLibrary, now), earlier: index(earlier.openLibrary, then) });

  const libraries = [await openLibrary(now), await earlier.openLibrary(then)];
  const limits = range(7).map((at) => 4 + (at % 2) * 2);
  await race(limits, {
    [`retagging ${RETAGGED}`]: (limit) => retag(libraries[0], limit),
    earlier: (limit) => retag(libraries[1], limit),
  });
  for (const library of libraries) await library.close();
}
