import { dot } from "../../base/math/vectors.js";
import { addScaled } from "./fitting.js";

export type Objective = (point: Float32Array) => Promise<{ value: number; gradient: Float32Array }>;

const MEMORY = 8;
const MAX_HALVINGS = 20;
/** It stops once a step gains less than this share of the value, which is about float32's precision. */
const MIN_GAIN = 1e-6;

/** Minimises a smooth convex function by L-BFGS with backtracking. */
export async function minimise(objective: Objective, start: Float32Array, mostSteps: number): Promise<Float32Array> {
  /** Newest first: a step s, and the change y in the gradient over it. */
  let history: { s: Float32Array; y: Float32Array; sy: number }[] = [];
  let here = { point: start, ...(await objective(start)) };
  for (let step = 0; step < mostSteps; step++) {
    const direction = here.gradient.slice();
    const alphas = history.map(({ s, y, sy }) => {
      const alpha = dot(s, direction) / sy;
      addScaled(direction, -alpha, y);
      return alpha;
    });
    if (history[0]) addScaled(direction, history[0].sy / dot(history[0].y, history[0].y) - 1, direction);
    for (const [i, { s, y, sy }] of [...history.entries()].reverse()) {
      addScaled(direction, alphas[i] - dot(y, direction) / sy, s);
    }
    const slope = dot(direction, here.gradient);
    let next = here;
    for (let halvings = 0; next === here && halvings < MAX_HALVINGS; halvings++) {
      const point = addScaled(here.point.slice(), -(2 ** -halvings), direction);
      const there = await objective(point);
      if (there.value <= here.value - 1e-4 * 2 ** -halvings * slope) next = { point, ...there };
    }
    if (here.value - next.value <= MIN_GAIN * Math.abs(here.value)) return next.point;
    const s = addScaled(next.point.slice(), -1, here.point);
    const y = addScaled(next.gradient.slice(), -1, here.gradient);
    const sy = dot(s, y);
    if (sy > 0) history = [{ s, y, sy }, ...history].slice(0, MEMORY);
    here = next;
  }
  return here.point;
}
