import { discard } from "../discard.js";
import { range } from "./vectors.js";

/** Two items that may be merged. */
export type Border = readonly [number, number];

/**
 * Groups items into `count` connected groups by Ward's method: it keeps merging the two bordering groups whose union
 * adds least to the squared distance of items from their group's mean. `products` [items, items] holds the dot
 * products of the items' features, and `weights` how much each counts. Groups are numbered by their first items.
 * A `sizePower` below 1 departs from Ward: large groups grow more readily, so more small ones are left alone.
 */
export function wardGroups(
  products: Float32Array,
  weights: ArrayLike<number>,
  borders: readonly Border[],
  count: number,
  sizePower = 1,
): number[] {
  const items = weights.length;
  // means[a, b] is the dot product of group a's mean with group b's.
  const means = products.slice();
  const sizes = new Float64Array(weights);
  const owners = Int32Array.from(range(items));
  const costOf = (a: number, b: number) => {
    if (a === b) return Number.POSITIVE_INFINITY;
    const distance = means[a * items + a] + means[b * items + b] - 2 * means[a * items + b];
    return distance * ((sizes[a] * sizes[b]) / (sizes[a] + sizes[b])) ** sizePower;
  };
  const [firsts, seconds] = [0, 1].map((end) => new Int32Array(borders.map((border) => border[end])));
  const costs = new Float64Array(borders.map(([a, b]) => costOf(a, b)));
  for (let groups = items; groups > count; groups--) {
    let cheapest = 0;
    for (let at = 1; at < costs.length; at++) if (costs[at] < costs[cheapest]) cheapest = at;
    const kept = firsts[cheapest];
    const merged = seconds[cheapest];
    const share = sizes[merged] / (sizes[kept] + sizes[merged]);
    for (let other = 0; other < items; other++) {
      means[kept * items + other] += share * (means[merged * items + other] - means[kept * items + other]);
      if (owners[other] === merged) owners[other] = kept;
    }
    means[kept * items + kept] += share * (means[kept * items + merged] - means[kept * items + kept]);
    for (let other = 0; other < items; other++) {
      if (owners[other] === other) means[other * items + kept] = means[kept * items + other];
    }
    sizes[kept] += sizes[merged];
    for (let at = 0; at < costs.length; at++) {
      if (firsts[at] === merged) firsts[at] = kept;
      if (seconds[at] === merged) seconds[at] = kept;
      if (firsts[at] === kept || seconds[at] === kept) costs[at] = costOf(firsts[at], seconds[at]);
    }
  }
  discard(means);
  const numbers = new Map([...new Set(owners)].map((owner, number) => [owner, number]));
  return Array.from(owners, (owner) => numbers.get(owner) ?? 0);
}

/** Each pair of cells of a square grid that lie side by side or one above the other. */
export function gridBorders(side: number): Border[] {
  const borders: Border[] = [];
  for (let cell = 0; cell < side * side; cell++) {
    if (cell % side < side - 1) borders.push([cell, cell + 1]);
    if (cell < side * (side - 1)) borders.push([cell, cell + side]);
  }
  return borders;
}
