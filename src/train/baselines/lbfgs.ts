import { addScaled, dot } from "../../base/math/vectors.js";

export type Objective = (point: Float32Array) => Promise<{ value: number; gradient: Float32Array }>;

const MEMORY = 8;
const MAX_HALVINGS = 20;
/** It stops once a step gains less than this share of the value, which is about float32's precision. */
const MIN_GAIN = 1e-6;

/** Minimises a smooth convex function by L-BFGS with backtracking. */
export async function minimise(objective: Objective, start: Float32Array, maxSteps: number): Promise<Float32Array> {
  /** Newest first: a step s, and the change y in the gradient over it. */
  let history: { s: Float32Array; y: Float32Array; sy: number }[] = [];
  let current = { point: start, ...(await objective(start)) };
  for (let step = 0; step < maxSteps; step++) {
    const direction = current.gradient.slice();
    const alphas = history.map(({ s, y, sy }) => {
      const alpha = dot(s, direction) / sy;
      addScaled(direction, y, -alpha);
      return alpha;
    });
    if (history[0]) addScaled(direction, direction, history[0].sy / dot(history[0].y, history[0].y) - 1);
    for (const [i, { s, y, sy }] of [...history.entries()].reverse()) {
      addScaled(direction, s, alphas[i] - dot(y, direction) / sy);
    }
    const slope = dot(direction, current.gradient);
    let next = current;
    for (let halvings = 0; next === current && halvings < MAX_HALVINGS; halvings++) {
      const point = addScaled(current.point.slice(), direction, -(2 ** -halvings));
      const candidate = await objective(point);
      if (candidate.value <= current.value - 1e-4 * 2 ** -halvings * slope) next = { point, ...candidate };
    }
    if (current.value - next.value <= MIN_GAIN * Math.abs(current.value)) return next.point;
    const s = addScaled(next.point.slice(), current.point, -1);
    const y = addScaled(next.gradient.slice(), current.gradient, -1);
    const sy = dot(s, y);
    if (sy > 0) history = [{ s, y, sy }, ...history].slice(0, MEMORY);
    current = next;
  }
  return current.point;
}
