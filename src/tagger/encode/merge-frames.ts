import { normalise, rowOf } from "../../base/math/vectors.js";
import type { Bag } from "../../base/records.js";
import { shrinkBag } from "./shrink-bag.js";

/**
 * A video's frames as one bag of the same shape as each. The whole is the mean of the frames' wholes, and each frame
 * is shrunk to an equal share of the regions. `owners` keeps the regions' areas, but no longer says where they lie.
 */
export function mergeBags(frames: readonly Bag[]): Bag {
  if (frames.length === 1) return frames[0];
  const { grid, dim, regions } = frames[0];
  const instances = new Float32Array((1 + regions) * dim);
  const areas: number[] = [];
  for (const [at, frame] of frames.entries()) {
    const share = Math.floor((regions + at) / frames.length);
    const shrunk = shrinkBag(frame, 1 + share);
    for (let i = 0; i < dim; i++) instances[i] += frame.instances[i];
    instances.set(shrunk.instances.subarray(dim), (1 + areas.length) * dim);
    for (let region = 0; region < share; region++) areas.push(shrunk.owners.filter((owner) => owner === region).length);
  }
  normalise(rowOf(instances, 0, dim));

  // Every region needs a patch, since its score has the logarithm of its area. The rest go by Sainte-Laguë's rule.
  const patches = areas.map(() => 1);
  for (let given = regions; given < grid * grid; given++) {
    const claims = areas.map((area, region) => area / (2 * patches[region] + 1));
    patches[claims.indexOf(Math.max(...claims))]++;
  }
  const owners = new Uint8Array(grid * grid);
  owners.set(patches.flatMap((count, region) => Array<number>(count).fill(region)));
  return { grid, dim, regions, instances, owners };
}
