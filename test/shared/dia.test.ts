import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { packagePath } from "../../src/base/files.js";
import { mean } from "../../src/base/math/vectors.js";
import { readKeywordFile } from "../../src/tagger/vocabulary/files/keyword-file.js";
import { SemanticPaths } from "../../src/tagger/vocabulary/semantic-paths.js";
import { semanticMeasures } from "../../src/train/metrics/semantic.js";

const read = (file) => readFileSync(packagePath(`../shared/data/${file}`), "utf8");
const linesOf = (file) => read(file).trim().split("\n");
const rowsOf = (file) => linesOf(file).map((line) => JSON.parse(line));

function load(name) {
  const { tags, childParent, synonyms } = JSON.parse(read(`dia/${name}-hierarchy.json`));
  const indices = (names) => names.map((tag) => tags.indexOf(tag));
  return { tags, indices, paths: new SemanticPaths(tags.length, childParent.map(indices), synonyms.map(indices)) };
}

test.each([
  ["espgame", 595, 103],
  ["iaprtc12", 529, 141],
])("%s: the semantic measures equal those of the authors' code", (name, exactCases, longPaths) => {
  const { tags, indices, paths } = load(name);
  const cases = rowsOf(`dia/${name}-metric-cases.jsonl`).filter(({ exact }) => exact);
  expect(cases).toHaveLength(exactCases);
  for (const expected of cases) {
    const found = semanticMeasures([indices(expected.predicted)], [new Set(indices(expected.truth))], paths);
    for (const measure of ["precision", "recall", "f1"]) expect(found[measure]).toBeCloseTo(expected[measure], 6);
  }
  expect(paths.pathsOf(tags.keys()).filter((path) => path.size > 1)).toHaveLength(longPaths);
});

test("ESP Game has 4.56 true paths a photo", () => {
  const { indices, paths } = load("espgame");
  const counts = rowsOf("dia/espgame-labels.jsonl").map(({ tags }) => paths.pathsOf(indices(tags)).length);
  expect(mean(counts)).toBeCloseTo(4.56, 2);
});

test.each(["corel5k", "coco-dev", "ade-dev"])("the hierarchy of %s names each of its tags once", async (name) => {
  const keywords = await readKeywordFile(packagePath(`bench/hierarchies/${name}.txt`));
  const names = keywords.flatMap(({ path, aliases }) => [path.at(-1), ...aliases]);
  expect(names.sort()).toEqual(linesOf(`${name}/vocabulary.txt`).sort());
});
