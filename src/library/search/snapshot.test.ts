import fc from "fast-check";
import { expect, test } from "vitest";
import { enter, scratchCatalogue, tagOf } from "../../../test/support/catalogue.js";
import { gaussians, seededRandom, shuffled } from "../../base/math/random.js";
import { dot, normalise, range } from "../../base/math/vectors.js";
import { serialiseBag } from "../../tagger/encode/bag.js";
import { Embeddings } from "./likeness.js";
import { Snapshot } from "./snapshot.js";

const PATHS = ["animal|dog|beagle", "animal|dog", "animal|cat", "beach", "food|hot dog"];
const found = (snapshot, scores) => snapshot.hits(scores, 0, Infinity).hits.map(({ path }) => path.slice(3));

test("random queries find what brute force does, surest first", async () => {
  const [catalogue, random] = [await scratchCatalogue(), seededRandom(1)];
  const photos = range(40).map((at) => {
    const tags = shuffled(PATHS, random).slice(0, at % 4);
    return enter(
      catalogue,
      "/p",
      `${at}`,
      tags.map((path) => tagOf(path, random())),
    );
  });
  const snapshot = new Snapshot(catalogue);
  const has = (name) => (photo) => photo.tags.some((tag) => [tag.name, ...tag.parents].includes(name));
  const { query } = fc.letrec((tie) => ({
    query: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom(...PATHS.join("|").split("|"), "unicorn").map((name) => [name, has(name)]),
      tie("query").map(([text, holds]) => [`not (${text})`, (photo) => !holds(photo)]),
      fc.tuple(tie("query"), tie("query")).map(([a, b]) => [`(${a[0]} and ${b[0]})`, (x) => a[1](x) && b[1](x)]),
      fc.tuple(tie("query"), tie("query")).map(([a, b]) => [`(${a[0]} or ${b[0]})`, (x) => a[1](x) || b[1](x)]),
    ),
  }));
  const agrees = ([text, holds]) => {
    const { hits } = snapshot.hits(snapshot.byTags(text).scores, 0, Infinity);
    expect(hits.map(({ id }) => id).sort()).toEqual(
      photos
        .filter(holds)
        .map(({ id }) => id)
        .sort(),
    );
    expect(hits).toEqual(hits.toSorted((a, b) => b.score - a.score));
  };
  fc.assert(fc.property(query, agrees), { seed: 1 });
});

test("a name finds its tag in any case, number or accent, and by alias; a rejected tag is not found", async () => {
  const catalogue = await scratchCatalogue();
  enter(catalogue, "/p", "a", [{ ...tagOf("car"), aliases: ["automobile"] }, "café"]);
  enter(catalogue, "/p", "b", [tagOf("car|taxi", 0.7)]);
  enter(catalogue, "/p", "c", ["car"]);
  catalogue.verdicts.decide("c", "reject", tagOf("car"));
  catalogue.verdicts.decide("b", "accept", tagOf("car|taxi"));
  const snapshot = new Snapshot(catalogue);
  const search = (text) => found(snapshot, snapshot.byTags(text).scores);
  expect(["Cars", "automobile", "CAFE"].map(search)).toEqual([["b", "a"], ["b", "a"], ["a"]]);
  expect(snapshot.byTags("car or unicorn").unknown).toEqual(["unicorn"]);
});

test("cosines are those of the stored photos", async () => {
  const [catalogue, random] = [await scratchCatalogue(), seededRandom(2)];
  catalogue.setSetting("model", "model");
  const wholes = range(12).map(() => normalise(gaussians(random, 64, 1)));
  for (const [at, instances] of wholes.entries()) {
    const bag = serialiseBag({ grid: 1, dim: 64, regions: 0, instances, owners: Uint8Array.of(0) });
    enter(catalogue, "/p", `${at}`, [], { bag });
  }
  const snapshot = new Snapshot(catalogue);
  const { hits } = snapshot.hits(new Embeddings(catalogue).cosines(wholes[3], snapshot.everything()), 0, Infinity);
  expect([hits.length, hits[0].path]).toEqual([12, "/p/3"]);
  for (const { id, score } of hits) expect(score).toBeCloseTo(dot(wholes[id - 1], wholes[3]), 1.7);
});
