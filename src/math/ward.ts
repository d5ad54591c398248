/** Two items that may be merged. */
export type Border = readonly [number, number];

/**
 * Groups items into `count` connected groups by Ward's method: it keeps merging the two bordering groups whose union
 * adds least to the squared distance of items from their group's mean. `products` [items, items] holds the dot
 * products of the items' features, and `weights` how much each counts. Groups are numbered by their first items.
 */
export function wardGroups(
  products: Float32Array,
  weights: ArrayLike<number>,
  borders: readonly Border[],
  count: number,
): number[] {
  const items = weights.length;
  // means[a, b] is the dot product of group a's mean with group b's.
  const means = Float64Array.from(products);
  const sizes = Float64Array.from(weights);
  const owners = Array.from(sizes, (_, item) => item);
  const costOf = (a: number, b: number) => {
    const distance = means[a * items + a] + means[b * items + b] - 2 * means[a * items + b];
    return (distance * sizes[a] * sizes[b]) / (sizes[a] + sizes[b]);
  };
  let open = borders.map(([a, b]) => ({ a, b, cost: costOf(a, b) }));
  for (let groups = items; groups > count; groups--) {
    open = open.filter(({ a, b }) => a !== b);
    const { a: kept, b: merged } = open.reduce((least, border) => (border.cost < least.cost ? border : least));
    const share = sizes[merged] / (sizes[kept] + sizes[merged]);
    for (let other = 0; other < items; other++) {
      means[kept * items + other] += share * (means[merged * items + other] - means[kept * items + other]);
    }
    for (let other = 0; other < items; other++) {
      means[other * items + kept] += share * (means[other * items + merged] - means[other * items + kept]);
      if (owners[other] === merged) owners[other] = kept;
    }
    sizes[kept] += sizes[merged];
    for (const border of open) {
      border.a = owners[border.a];
      border.b = owners[border.b];
      if (border.a === kept || border.b === kept) border.cost = costOf(border.a, border.b);
    }
  }
  const numbers = new Map([...new Set(owners)].map((owner, number) => [owner, number]));
  return owners.map((owner) => numbers.get(owner) ?? 0);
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
