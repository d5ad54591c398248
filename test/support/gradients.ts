import { expect } from "vitest";
import { gaussians, seededRandom } from "../../src/base/math/random.js";
import { dot, normalise } from "../../src/base/math/vectors.js";

/** Seeded tensors with these shapes. */
export function randomTensors(shapes, seed = 1) {
  const random = seededRandom(seed);
  const tensorOf = (shape) => ({
    shape,
    data: gaussians(
      random,
      shape.reduce((a, b) => a * b),
    ),
  });
  return Object.fromEntries(Object.entries(shapes).map(([name, shape]) => [name, tensorOf(shape)]));
}

/**
 * Checks the gradient in each of `variables` against central differences of `loss`: along the gradient, which tests
 * its length, and along a random direction.
 */
export async function expectGradients(variables, gradients, loss, step = 1e-2) {
  expect(Object.keys(gradients).sort()).toEqual(Object.keys(variables).sort());
  const random = seededRandom(7);
  for (const [name, { data, shape }] of Object.entries(variables)) {
    const [start, gradient] = [data.slice(), gradients[name].data];
    expect(gradients[name].shape, name).toEqual(shape);
    for (const direction of [gradient.slice(), gaussians(random, data.length)].map(normalise)) {
      const lossAt = (distance) => {
        data.set(start.map((value, i) => value + distance * direction[i]));
        return loss();
      };
      const slope = ((await lossAt(step)) - (await lossAt(-step))) / (2 * step);
      expect(Math.abs(dot(gradient, direction) - slope), name).toBeLessThan(5e-3 * Math.abs(slope) + 2e-5 / step);
    }
    data.set(start);
  }
}
