import { dot, normalise, range, rowOf } from "../../base/math/vectors.js";
import type { Bag } from "../../base/records.js";
import { spreadPairs } from "../model/token-merging.js";
import { findRegions } from "./regions.js";

/**
 * A bag of at most `size` instances, the whole photo among them: neighbouring regions are merged, and averaged by area.
 * On another `grid`, each cell starts in the region that lies under its centre.
 */
export function shrinkBag(full: Bag, size: number, grid = full.grid): Bag {
  if (size > full.regions && grid === full.grid) return full;
  const under = (cell: number) => Math.floor(((cell + 0.5) * full.grid) / grid);
  const ownerAt = (cell: number) => full.owners[under(Math.floor(cell / grid)) * full.grid + under(cell % grid)];
  const bag = { ...full, grid, owners: Uint8Array.from(range(grid * grid), ownerAt) };
  const [dim, regions] = [bag.dim, Math.min(size - 1, bag.regions, grid * grid)];
  const instances = new Float32Array((1 + regions) * dim);
  instances.set(rowOf(bag.instances, 0, dim));
  if (regions === 0) return { grid, dim, regions, instances, owners: new Uint8Array(bag.owners.length) };

  const rows = range(bag.regions).map((region) => rowOf(bag.instances, 1 + region, dim));
  const cosines = new Float32Array(rows.length ** 2);
  for (const [a, row] of rows.entries()) {
    for (let b = 0; b <= a; b++) cosines[a * rows.length + b] = dot(row, rows[b]);
    for (let b = 0; b < a; b++) cosines[b * rows.length + a] = cosines[a * rows.length + b];
  }
  const affinity = spreadPairs({ data: cosines, shape: [rows.length, rows.length] }, [...bag.owners]).data;
  const owners = findRegions(affinity, grid, regions);
  for (const [patch, region] of owners.entries()) {
    const [sum, row] = [rowOf(instances, 1 + region, dim), rows[bag.owners[patch]]];
    for (let i = 0; i < dim; i++) sum[i] += row[i];
  }
  for (let region = 1; region <= regions; region++) normalise(rowOf(instances, region, dim));
  return { grid, dim, regions, instances, owners };
}
