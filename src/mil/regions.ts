/**
 * Groups the patches of a grid into `count` connected regions by Ward's method: it keeps merging the two
 * neighbouring regions whose union adds least to the squared distance of patches from their region's mean.
 * `affinity` [patches, patches] holds the dot products of the patches' features. Returns each patch's region,
 * numbered in reading order.
 */
export function findRegions(affinity: Float32Array, grid: number, count: number): Uint8Array {
  const patches = grid * grid;
  // sums[a, b] is the dot product of region a's summed features with region b's.
  const sums = Float64Array.from(affinity);
  const sizes = new Float64Array(patches).fill(1);
  const owners = Array.from({ length: patches }, (_, patch) => patch);
  const borders = owners.flatMap((patch) =>
    neighboursOf(patch, grid)
      .filter((other) => other > patch)
      .map((other) => [patch, other]),
  );
  const cost = (a: number, b: number) => {
    const [m, n] = [sizes[a], sizes[b]];
    return ((n / m) * sums[a * patches + a] + (m / n) * sums[b * patches + b] - 2 * sums[a * patches + b]) / (m + n);
  };
  for (let regions = patches; regions > count; regions--) {
    let [least, kept, merged] = [Number.POSITIVE_INFINITY, 0, 0];
    for (const border of borders) {
      const [a, b] = [owners[border[0]], owners[border[1]]];
      if (a !== b && cost(a, b) < least) [least, kept, merged] = [cost(a, b), a, b];
    }
    for (let other = 0; other < patches; other++) sums[kept * patches + other] += sums[merged * patches + other];
    for (let other = 0; other < patches; other++) {
      sums[other * patches + kept] += sums[other * patches + merged];
      if (owners[other] === merged) owners[other] = kept;
    }
    sizes[kept] += sizes[merged];
  }
  const order = [...new Set(owners)];
  return Uint8Array.from(owners, (owner) => order.indexOf(owner));
}

/** The cells left of, right of, above and below a cell of a square grid. */
export function neighboursOf(cell: number, side: number): number[] {
  const cells = [];
  if (cell % side > 0) cells.push(cell - 1);
  if (cell % side < side - 1) cells.push(cell + 1);
  if (cell >= side) cells.push(cell - side);
  if (cell < side * (side - 1)) cells.push(cell + side);
  return cells;
}

/** [1 + regions, patches]: every patch, then the members of each region. */
export function masksOf(owners: Uint8Array, regions: number): Float32Array {
  const masks = new Float32Array((1 + regions) * owners.length).fill(1, 0, owners.length);
  for (const [patch, region] of owners.entries()) masks[(1 + region) * owners.length + patch] = 1;
  return masks;
}
