import fc from "fast-check";
import { expect, test } from "vitest";
import { Hierarchy } from "./hierarchy.js";

test("every relation agrees with a search of the links, cycles included", () => {
  const nodes = [0, 1, 2, 3, 4, 5];
  const graphs = fc.tuple(...nodes.map(() => fc.subarray(nodes, { maxLength: 2 })));
  const property = fc.property(graphs, (parents) => {
    const isBelow = (a, b, steps = 6) => steps > 0 && parents[a].some((up) => up === b || isBelow(up, b, steps - 1));
    const hierarchy = new Hierarchy(parents);
    const { upwards } = hierarchy;
    for (const a of nodes) {
      expect(hierarchy.ancestors(a)).toEqual(new Set(nodes.filter((b) => isBelow(a, b))));
      expect(hierarchy.descendants(a)).toEqual(new Set(nodes.filter((b) => isBelow(b, a))));
      expect(upwards.includes(a)).toBe(!nodes.some((b) => isBelow(b, b) && isBelow(b, a)));
      for (const b of nodes) {
        expect(hierarchy.sharePath(a, b)).toBe(a === b || isBelow(a, b) || isBelow(b, a));
        if (isBelow(a, b) && upwards.includes(b)) expect(upwards.indexOf(a)).toBeLessThan(upwards.indexOf(b));
      }
    }
  });
  fc.assert(property, { seed: 1 });
});

test("ancestors run from nearest to farthest", () => {
  expect([...new Hierarchy([[], [0], [1], [2, 4], []]).ancestors(3)]).toEqual([2, 4, 1, 0]);
});
