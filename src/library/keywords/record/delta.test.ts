import { createHash } from "node:crypto";
import fc from "fast-check";
import { expect, test } from "vitest";
import { applyDelta, deltaOf } from "./delta.js";

const noise = (seed, length) => createHash("shake256", { outputLength: length }).update(`${seed}`).digest();

test("a delta gives back any rearrangement, and holds little more than what is new", () => {
  const source = Buffer.concat([noise(0, 20_000), Buffer.alloc(20_000), noise(1, 20_000)]);
  const piece = fc.tuple(fc.nat(source.length), fc.nat(30_000), fc.nat(1500));
  const property = fc.property(fc.array(piece, { maxLength: 5 }), (pieces) => {
    const target = Buffer.concat(
      pieces.flatMap(([start, length, added], at) => [noise(at + 2, added), source.subarray(start, start + length)]),
    );
    const delta = deltaOf(source, target);
    expect(applyDelta(source, delta).equals(target)).toBe(true);
    expect(delta.length).toBeLessThan(50 + 6000 * pieces.length);
  });
  fc.assert(property, { seed: 1, numRuns: 100 });
});

test("a whole file comes from nothing, unless it is too large for a journal", () => {
  const nothing = Buffer.alloc(0);
  expect(applyDelta(nothing, deltaOf(nothing, noise(0, 5000)))).toEqual(noise(0, 5000));
  expect(deltaOf(nothing, noise(0, 3e6))).toBeUndefined();
});
