// Learning a made-up name for every fifth species of cub50. FOLDER holds the cub50, coco-dev and ade-dev data sets.
// The library has every bird and some of the other sets' photos. A species' train photos get the name in a sidecar,
// and the test photos, which have no keywords, are searched for it.
// Everything is the product's own code, but that the encoder takes each photo's bag from the training cache.
import { createHash } from "node:crypto";
import { copyFileSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, extname, join } from "node:path";
import { mapAhead } from "../dist/base/concurrency.js";
import { mean } from "../dist/base/math/vectors.js";
import { Library } from "../dist/library/library.js";
import { decodePhoto } from "../dist/tagger/decode/decode.js";
import { Engine } from "../dist/tagger/engine.js";
import { cachedBag } from "../dist/train/bags/encode-photos.js";
import { readDataset, splitOf } from "../dist/train/datasets/dataset.js";
import { averagePrecision } from "../dist/train/metrics/ranking.js";

const NAME = "Zorblax";
const EXAMPLES = 10;
/** From each split of each of the other data sets. */
const OTHERS = 125;
const SIDECAR = `<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description rdf:about="" xmlns:lr="http://ns.adobe.com/lightroom/1.0/">
<lr:hierarchicalSubject><rdf:Bag><rdf:li>${NAME}</rdf:li></rdf:Bag></lr:hierarchicalSubject>
</rdf:Description></rdf:RDF></x:xmpmeta>`;

const digest = ({ data }) => createHash("sha256").update(data).digest("hex");

/** Of a search's hits, given whether each is right. A photo that it does not find counts as a precision of 0. */
function precisionOver(hits, isRight, present) {
  const right = hits.filter(isRight).length;
  const scores = hits.map(({ score }) => score);
  return right && (averagePrecision(scores, (at) => isRight(hits[at])) * right) / present;
}

export default async function () {
  const data = realpathSync(process.argv[3]);
  const [birds, ...mixed] = await Promise.all(
    ["cub50", "coco-dev", "ade-dev"].map((name) => readDataset(join(data, name))),
  );
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), "fewtags-")));
  process.on("exit", () => rmSync(scratch, { recursive: true }));
  const folders = ["train", "test"].map((split) => join(scratch, split));
  const [train, test] = folders.map((folder) => {
    const split = basename(folder);
    const others = mixed.flatMap((dataset) => splitOf(dataset, split).slice(0, OTHERS));
    mkdirSync(folder);
    return [...splitOf(birds, split), ...others.map(({ path }) => ({ path, tags: new Set() }))].map((photo, at) => {
      const copy = join(folder, `${at}${extname(photo.path)}`);
      copyFileSync(photo.path, copy);
      return { ...photo, copy };
    });
  });

  const engine = await Engine.open();
  const bags = new Map();
  const entryOf = async ({ path }) => [
    digest((await decodePhoto(path, engine.size)).pixels),
    await cachedBag(engine, path, engine.cacheDir),
  ];
  for await (const entry of mapAhead([...train, ...test], 6, entryOf)) bags.set(...entry);
  engine.encode = async (pixels) => bags.get(digest(pixels));

  const library = await Library.open({ catalogue: join(scratch, "catalogue.sqlite") }, async () => engine);
  const rows = [];
  try {
    const { photos, failed } = await library.index(folders);
    if (failed > 0) throw new Error(`${failed} photos could not be indexed`);
    console.log(`${photos} photos in the library, of which ${test.length} are searched`);
    for (let species = 4; species < birds.tags.length; species += 5) {
      const copiesIn = (split) => split.filter(({ tags }) => tags.has(species)).map(({ copy }) => copy);
      const sidecars = copiesIn(train)
        .slice(0, EXAMPLES)
        .map((copy) => `${copy}.xmp`);
      for (const path of sidecars) writeFileSync(path, SIDECAR);
      const startMs = performance.now();
      const { head } = await library.learn();
      const seconds = (performance.now() - startMs) / 1000;

      const present = new Set(copiesIn(test));
      const isRight = ({ path }) => present.has(path);
      const search = async (query) => (await library.search({ ...query, folders: [folders[1]], limit: photos })).hits;
      const [ranked, tagged] = [await search({ text: NAME }), await search({ tags: NAME })];
      const row = {
        ranked: precisionOver(ranked, isRight, present.size),
        tagged: precisionOver(tagged, isRight, present.size),
        given: tagged.length,
        right: tagged.filter(isRight).length,
        present: present.size,
      };
      rows.push(row);
      console.log(
        `${birds.tags[species]}: ${head ? "learned" : "not learned"} from ${sidecars.length} in ${seconds.toFixed(0)} s, ` +
          `AP ${row.ranked.toFixed(3)}, tagged ${row.right} of ${row.present} and ${row.given - row.right} others`,
      );
      for (const path of sidecars) rmSync(path);
      await library.unlearn();
    }
  } finally {
    await library.close();
  }
  const of = (name) => mean(rows.map((row) => row[name]));
  console.log(`search --text ${NAME}: mean AP ${of("ranked").toFixed(3)}`);
  console.log(
    `search ${NAME}: mean AP ${of("tagged").toFixed(3)}, ` +
      `precision ${(of("right") / of("given")).toFixed(2)}, recall ${(of("right") / of("present")).toFixed(2)}`,
  );
}
