import { afterAll, expect, test } from "vitest";
import { largestDifference, matrixOf, unitRows } from "../../../test/support/numbers.js";
import { seededRandom } from "../../base/math/random.js";
import { normalise, range, rowOf } from "../../base/math/vectors.js";
import { parseBag, serialiseBag } from "../encode/bag.js";
import { backgroundOf, directionsOf, stretchOf } from "./background.js";
import { CodedScorer } from "./coded-scorer.js";
import { areaBonuses, bestOf } from "./confidence.js";
import { InstanceScorer } from "./instance-scorer.js";

const [DIM, WORDS, GRID] = [128, 20, 4];
const random = seededRandom(1);
const [centre] = unitRows(2, 1, DIM);
const everyday = unitRows(3, 300, DIM).map((row) => normalise(row.map((value, i) => centre[i] + 0.6 * value)));
const background = await backgroundOf(matrixOf(everyday), DIM);
// The first word has the largest codes throughout, which would show a sum that saturates.
const codes = range(WORDS).map((word) => range(DIM).map(() => (word ? Math.round(254 * random() - 127) : 127)));
const scales = Float32Array.from(range(WORDS), (word) => (1 + word) / 8000);
const vectors = codes.map((row, word) => normalise(centre.map((value, i) => value + scales[word] * row[i])));
const words = directionsOf(matrixOf(vectors), background);
const scorer = await InstanceScorer.open(background);
const coded = await CodedScorer.open(scorer, { centre, scales, codesOf: (word) => codes[word] }, words.distinctness);
afterAll(() => Promise.all([scorer.release(), coded.release()]));

test.each([1, 5, 16])("a stored bag of %i regions scores and pools as it does in floats", async (regions) => {
  const instances = matrixOf([new Float32Array(DIM).fill(DIM ** -0.5), ...unitRows(regions, regions, DIM)]);
  const owners = Uint8Array.from(range(GRID * GRID), (patch) => patch % regions);
  for (const whole of [rowOf(instances, 0, DIM), ...unitRows(9, 1, DIM)]) {
    instances.set(whole);
    const bag = parseBag(serialiseBag({ grid: GRID, dim: DIM, regions, instances, owners }));
    const plain = await scorer.score(bag.instances, words);
    const stretches = [...words.distinctness].map(stretchOf);
    expect([Math.min(...stretches) === 1, Math.max(...stretches) > 1]).toEqual([true, true]);
    const rows = stretches.map((stretch, word) => rowOf(plain, word, 1 + regions).map((score) => score * stretch));
    const bonuses = areaBonuses(bag);
    const { scores, best } = await coded.pool(bag, bonuses);
    expect(largestDifference(scores, matrixOf(rows))).toBeLessThan(2e-5);
    expect(
      largestDifference(
        best,
        rows.map((row) => bestOf(row, bonuses)),
      ),
    ).toBeLessThan(2e-5);
  }
});
