import { describe, expect, test } from "vitest";
import { miapOf, plantedProblem, scoreRows } from "../../../test/support/planted.js";
import { stack } from "../../base/math/matrix.js";
import { conse } from "./conse.js";
import { bestOnValidation } from "./fitting.js";
import { leml } from "./leml.js";
import { mlMg } from "./ml-mg.js";

test("the setting that ranks the validation tags best is kept, or else the first", async () => {
  const choose = (validation) =>
    bestOnValidation(
      validation,
      [
        [3, 2, 1],
        [1, 3, 2],
        [1, 2, 3],
      ],
      (row) => row,
      async (row) => stack([row]),
    );
  expect(await choose([{ tags: new Set([1]) }])).toEqual([1, 3, 2]);
  expect(await choose([])).toEqual([3, 2, 1]);
});

describe.each(Object.entries({ conse, leml, mlMg }))("%s", (_, method) => {
  const problem = plantedProblem();

  test("learns a planted problem, without ties, and repeats itself", async () => {
    const scoring = await method.fit(problem);
    const rows = await scoreRows(scoring, problem.test);
    expect(await miapOf(scoring, problem.test)).toBeGreaterThan(0.9);
    expect(rows.map((row) => new Set(row).size)).toEqual(rows.map(() => problem.seen));
    expect(await scoreRows(await method.fit(problem), problem.test)).toEqual(rows);
    expect(await scoreRows(scoring, [])).toEqual([]);
  });

  test.each([1, 3])("copes with %i photos, an untagged one, unused tags and no validation", async (count) => {
    const train = [problem.photoOf([]), ...problem.train].slice(0, count);
    const rows = await scoreRows(await method.fit({ ...problem, train, validation: [] }), problem.test);
    expect(rows.every((row) => row.every(Number.isFinite))).toBe(true);
  });
});
