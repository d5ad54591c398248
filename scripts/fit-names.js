// Fits the classifier that tells names from ordinary words, on scripts/name-examples/ and the built-in concepts.
// Usage: node scripts/fit-names.js
import { readFileSync } from "node:fs";
import { fitLogistic } from "../dist/base/math/logistic.js";
import { dot, rowOf } from "../dist/base/math/vectors.js";
import { writeTensors } from "../dist/base/safetensors.js";
import { Engine } from "../dist/tagger/engine.js";
import { readVectors } from "../dist/tagger/model/vector-file.js";
import { builtIn } from "../dist/tagger/vocabulary/built-in.js";
import { NAME_CLASSIFIER } from "../dist/tagger/vocabulary/names/classifier.js";
import { contentLines, splitList } from "../dist/tagger/vocabulary/words.js";

const RIDGE = 0.03;
/** One in so many of the concepts is an example, so that English does not outweigh the rest. */
const CONCEPT_STEP = 4;

const engine = await Engine.open();
const { dim } = engine.embedder;
const examplesOf = (vectors, isTrue) =>
  Array.from({ length: vectors.length / dim }, (_, row) => ({
    features: Float64Array.of(...rowOf(vectors, row, dim), 1),
    isTrue,
  }));
async function read(file, isTrue) {
  const text = readFileSync(new URL(`name-examples/${file}.txt`, import.meta.url), "utf8");
  const words = contentLines(text).flatMap((line) => splitList(line.text));
  return examplesOf(await engine.embedder.embed(words.map((word) => [word])), isTrue);
}
const { concepts } = await builtIn();
const examples = [
  ...(await read("names", true)),
  ...(await read("ordinary", false)),
  // Those with a capital are landmarks and the like.
  ...examplesOf(readVectors(engine.profile.concepts), false).filter(
    (_, at) => at % CONCEPT_STEP === 0 && !/^\p{Lu}/u.test(concepts[at].id),
  ),
];
await engine.close();

const weights = Float32Array.from(fitLogistic(examples, RIDGE));
await writeTensors(
  NAME_CLASSIFIER,
  { weights: { data: weights, shape: [dim + 1] } },
  { text_model: engine.model.textKey },
);
const wrong = examples.filter(({ features, isTrue }) => dot(weights, features) > 0 !== isTrue).length;
console.log(`Fitted on ${examples.length} examples, of which it gets ${wrong} wrong.`);
