// Prints the constants of src/tagger/mil/confidence.ts. The weights are fitted on the first data set's train split, and the
// bias alone on the train splits of all of them: npm run fit-confidence -- DATASET...

import { fitLogistic } from "../dist/base/math/logistic.js";
import { dot, sigmoid } from "../dist/base/math/vectors.js";
import { Engine } from "../dist/tagger/engine.js";
import { directionsOf, readBackground } from "../dist/tagger/mil/background.js";
import { parseBag } from "../dist/tagger/mil/bag.js";
import { areaBonuses, evidenceOf, WEIGHTS } from "../dist/tagger/mil/confidence.js";
import { Scorer } from "../dist/tagger/mil/scorer.js";
import { readVectors } from "../dist/tagger/model/vector-file.js";
import { Senses } from "../dist/tagger/senses.js";
import { builtIn } from "../dist/tagger/vocabulary/built-in.js";
import { entryNamed } from "../dist/tagger/vocabulary/vocabulary.js";
import { encodePhotos } from "../dist/train/bags/encode-photos.js";
import { readDataset, splitOf } from "../dist/train/datasets/dataset.js";

const engine = await Engine.open();
const scorer = await Scorer.open(readBackground(engine.lexicon.background));
const concepts = directionsOf(readVectors(engine.lexicon.concepts), scorer.background);
const names = Object.keys(WEIGHTS);
// Large, so that the ridge hardly touches the bias.
const CONSTANT = 100;

async function examplesOf(folder) {
  const dataset = await readDataset(folder);
  const { vocabulary, vectors } = await engine.vocabulary({ tags: dataset.tags });
  const senses = await Senses.open(scorer, await builtIn(), concepts, vectors);
  const own = dataset.tags.map(entryNamed(vocabulary)).map((entry) => vocabulary.entries[entry].sense);
  const examples = [];
  for (const photo of (await encodePhotos(engine, splitOf(dataset, "train"))).photos) {
    const { bag, scoresOf, sources } = await senses.read(parseBag(photo.bag));
    for (const [tag, sense] of own.entries()) {
      const evidence = evidenceOf(scoresOf(sources[sense]), areaBonuses(bag), senses.traits[sources[sense]]);
      examples.push({ features: [...names.map((name) => evidence[name]), CONSTANT], isTrue: photo.tags.has(tag) });
    }
  }
  return examples;
}

const folders = process.argv.slice(2);
const sets = [];
for (const folder of folders) sets.push(await examplesOf(folder));
await engine.close();

const weights = fitLogistic(sets[0], 1);
const [shift] = fitLogistic(
  sets.flat().map(({ features, isTrue }) => ({ features: [1], isTrue, offset: dot(weights, features) })),
);
weights[names.length] += shift / CONSTANT;
console.log("WEIGHTS", Object.fromEntries(names.map((name, at) => [name, Number(weights[at].toFixed(2))])));
console.log("BIAS", (weights[names.length] * CONSTANT).toFixed(2));
for (const [set, examples] of sets.entries()) {
  const bands = [0.1, 0.3, 0.5, 0.7, 0.9].map((least) => {
    const inBand = examples.filter(({ features }) => {
      const confidence = sigmoid(dot(weights, features));
      return confidence >= least && confidence < least + 0.2;
    });
    return `from ${least}: ${((100 * inBand.filter(({ isTrue }) => isTrue).length) / inBand.length).toFixed(0)}% true`;
  });
  console.log(`${folders[set]}\n  ${bands.join(", ")}`);
}
