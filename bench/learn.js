// Learning a made-up name for a species from ten examples. FOLDER holds the cub50, coco-dev and ade-dev data sets.
// The library is cub50's train photos and half of the others' test photos; the rest of the test photos are ranked.
// Everything is the product's own code, but that the encoder takes each photo's bag from the training cache.
import { createHash } from "node:crypto";
import { copyFileSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { mapAhead } from "../dist/core/concurrency.js";
import { readDataset, splitOf } from "../dist/datasets/dataset.js";
import { decodePhoto } from "../dist/image/decode.js";
import { Library } from "../dist/library/library.js";
import { mean } from "../dist/math/vectors.js";
import { averagePrecision } from "../dist/metrics/ranking.js";
import { Engine } from "../dist/tagger/engine.js";
import { requestOf } from "../dist/tagger/request.js";
import { cachedBag } from "../dist/train/bag-cache.js";

const NAME = "Pets|Zorblax";
const SIDECAR = `<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description rdf:about="" xmlns:lr="http://ns.adobe.com/lightroom/1.0/">
<lr:hierarchicalSubject><rdf:Bag><rdf:li>${NAME}</rdf:li></rdf:Bag></lr:hierarchicalSubject>
</rdf:Description></rdf:RDF></x:xmpmeta>`;

const digest = ({ data }) => createHash("sha256").update(data).digest("hex");

async function all(items, map) {
  const results = [];
  for await (const result of mapAhead(items, 6, map)) results.push(result);
  return results;
}

export default async function () {
  const [birds, ...mixed] = await Promise.all(
    ["cub50", "coco-dev", "ade-dev"].map((name) => readDataset(join(process.argv[3], name))),
  );
  const others = mixed.flatMap((dataset) => splitOf(dataset, "test")).map(({ path }) => ({ path, tags: new Set() }));
  const owned = [...splitOf(birds, "train"), ...others.filter((_, at) => at % 2 === 0)];
  const tested = [...splitOf(birds, "test"), ...others.filter((_, at) => at % 2 === 1)];

  const engine = await Engine.open();
  const bagOf = ({ path }) => cachedBag(engine, path, engine.cacheDir);
  const testBags = await all(tested, bagOf);
  const bags = new Map(
    await all(owned, async (photo) => [
      digest((await decodePhoto(photo.path, engine.size)).pixels),
      await bagOf(photo),
    ]),
  );
  engine.encode = async (pixels) => bags.get(digest(pixels));

  const scratch = mkdtempSync(join(tmpdir(), "fewtags-"));
  const folder = join(scratch, "photos");
  const copyOf = ({ path }) => join(folder, basename(path));
  mkdirSync(folder);
  for (const photo of owned) copyFileSync(photo.path, copyOf(photo));
  const library = await Library.open({ catalogue: join(scratch, "catalogue.sqlite") }, async () => engine);
  console.log(`${owned.length} photos in the library, and ${tested.length} to rank`);

  const rows = [];
  try {
    for (let species = 4; species < birds.tags.length; species += 5) {
      const sidecars = owned.filter(({ tags }) => tags.has(species)).map((photo) => `${copyOf(photo)}.xmp`);
      for (const path of sidecars) writeFileSync(path, SIDECAR);
      await library.index([folder], { defaults: true });
      const { head } = await library.learn();
      for (const path of sidecars) rmSync(path);

      const words = await engine.vocabulary({ head: head ?? undefined });
      const entry = words.vocabulary.entries.findIndex(({ id }) => id === NAME);
      const judged = await all(testBags, (bag) => engine.judge(bag, words, requestOf({ scores: true }, words)));
      const isTrue = (photo) => tested[photo].tags.has(species);
      const given = [...judged.keys()].filter((photo) => judged[photo].chosen.includes(entry));
      const row = {
        // A word that was not learned ranks by chance.
        ap: averagePrecision(
          judged.map(({ confidences }) => confidences[entry] ?? 0),
          isTrue,
        ),
        given: given.length,
        right: given.filter(isTrue).length,
        present: [...tested.keys()].filter(isTrue).length,
      };
      rows.push(row);
      console.log(
        `${birds.tags[species]}: ${sidecars.length} examples, AP ${row.ap.toFixed(3)}, tagged ${row.right} of ${row.present} and ${row.given - row.right} others`,
      );
    }
  } finally {
    await library.close();
    rmSync(scratch, { recursive: true });
  }
  const [ap, given, right, present] = ["ap", "given", "right", "present"].map((name) =>
    mean(rows.map((row) => row[name])),
  );
  console.log(
    `mean AP ${ap.toFixed(3)}; default tags: precision ${(right / given).toFixed(2)}, recall ${(right / present).toFixed(2)}`,
  );
}
