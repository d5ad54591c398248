import { expect, test } from "vitest";
import { parseKeywords } from "./files/keyword-file.js";
import { SemanticPaths, semanticPathsOf } from "./semantic-paths.js";

const TAGS = ["person", "people", "woman", "lady", "boy", "sky"];
const pathsFrom = (text) => semanticPathsOf(TAGS, parseKeywords(text, "list.txt"));
const named = (paths) =>
  paths.map((path) => Object.fromEntries([...path].map(([tag, weight]) => [TAGS[tag], +weight.toFixed(4)])));
const example = pathsFrom("person\n\t{people}\n\twoman\n\t\tlady\n\tboy");

test("weighs the paths of the worked example", () => {
  expect(named(example.pathsOf(TAGS.keys()))).toEqual([
    { lady: 1, woman: 0.7, person: 0.1633, people: 0.1633 },
    { boy: 1, person: 0.2333, people: 0.2333 },
    { sky: 1 },
  ]);
  expect([...example.weights].map((weight) => +weight.toFixed(4))).toEqual([0.3967, 0.3967, 0.7, 1, 1, 1]);
  expect(named(example.pathsOf([1, 0, 2]))).toEqual([{ woman: 1, person: 0.2333, people: 0.2333 }]);
});

test("synonyms share a path and their descendants, but are not each other's ancestors", () => {
  expect(TAGS.filter((_, tag) => example.sharePath(1, tag))).toEqual(TAGS.slice(0, 5));
  expect(TAGS.filter((_, tag) => example.sharePath(3, tag))).toEqual(TAGS.slice(0, 4));
  expect(example.hierarchy.parents).toEqual([[], [], [0, 1], [2], [0, 1], []]);
  expect(example.withAncestors([3])).toEqual(new Set([3, 2, 0, 1]));
  expect(example.withAncestors([1])).toEqual(new Set([1]));
});

test("two routes give two paths", () => {
  const edges = ["32", "34", "20", "40"].map((edge) => [...edge].map(Number));
  const routes = new SemanticPaths(5, edges, []).pathsOf([3]);
  expect(routes.map((path) => [...path.keys()].join(""))).toEqual(["320", "340"]);
});

test("levels that are not tags are skipped, and an alias may stand for its keyword", () => {
  const paths = pathsFrom("[All]\n\thuman\n\t\t{Person}\n\t\t{PEOPLE}\n\t\tadult|Woman|lady\n\t\tchild|boy\n\t\tgirl");
  expect(paths.hierarchy.parents).toEqual(example.hierarchy.parents);
  expect(paths.weights).toEqual(example.weights);
});

test("a tag that is a path is a kind of the tags on it, and not of its namesake's", () => {
  const tags = ["animal", "animal|bat", "sport > bat", "sport", "animal|bat|fruit bat", "pet|dog", "hound", "beagle"];
  const text = [...tags.slice(0, 6), "animal|pet|dog", "\t{hound}", "dog|beagle"].join("\n");
  const { hierarchy } = semanticPathsOf(tags, parseKeywords(text, "list.txt"));
  expect(hierarchy.parents).toEqual([[], [0], [3], [], [1], [0], [0], [5, 6]]);
});

test("edges inside a concept, and those that close a cycle, are dropped", () => {
  const paths = pathsFrom("person\n\t{people}\n\tpeople\n\twoman|lady|person");
  expect(paths.hierarchy.parents).toEqual([[], [], [0, 1], [2], [], []]);
});
