import { join } from "node:path";
import { expect, test } from "vitest";
import { scratch } from "../../../test/support/workspace.js";
import { fileMatrixOf, hierarchyPath } from "./tag-set.js";

const folder = scratch({ "labels.csv": "", "hierarchy.txt": "", "vectors.txt": "animal 1 0\ndog 0 2\n" });

test.each(["", "labels.csv"])("the hierarchy beside the labels is found from the path %j", async (name) => {
  expect(await hierarchyPath(join(folder, name), undefined)).toBe(join(folder, "hierarchy.txt"));
});

test("a tag that is a path has the word vector of its last name", async () => {
  const { matrix, covers } = await fileMatrixOf(join(folder, "vectors.txt"), ["animal|dog", "animal > cat"]);
  expect([[...matrix.data], covers]).toEqual([
    [0, 1],
    [true, false],
  ]);
});
