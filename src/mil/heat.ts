import type { Bag } from "../core/records.js";
import { dot, range, rowOf } from "../math/vectors.js";
import { multiply } from "../onnx/multiply.js";

/** A region's say in another's score falls by a factor of e as their cosine falls by this much. */
const LIKENESS_SCALE = 0.15;

/** From a word's scores for a bag's instances to its score for each patch. */
export type HeatMap = (scores: ArrayLike<number>) => Float32Array;

/**
 * Every region has attended to the whole photo and echoes it, so the part of its score that lies along the whole
 * photo's embedding is taken away. It is then averaged with the regions that look like it, by their areas, which
 * spreads the score of a thing's most telling part over the rest of it.
 */
export async function heatMapOf({ owners, regions, instances, dim }: Bag): Promise<HeatMap> {
  const matrix = { rows: 1 + regions, columns: dim, data: instances };
  const { data: cosines } = await multiply(matrix, matrix, "b");
  const rows = range(regions).map((region) => rowOf(cosines, 1 + region, 1 + regions).subarray(1));
  const areas = new Float32Array(regions);
  for (const region of owners) areas[region] += 1 / owners.length;

  // Likeness is the cosine about the photo's mean, since what all regions share tells none apart.
  const withMean = new Float32Array(rows.map((row) => dot(row, areas)));
  const ofMean = dot(withMean, areas);
  const centred = (a: number, b: number) => rows[a][b] - withMean[a] - withMean[b] + ofMean;
  const lengths = withMean.map((_, region) => Math.sqrt(Math.max(centred(region, region), 1e-4)));
  const says = rows.map((_, a) => {
    const row = areas.map((area, b) => area * Math.exp(centred(a, b) / (lengths[a] * lengths[b] * LIKENESS_SCALE)));
    const total = row.reduce((sum, say) => sum + say);
    return row.map((say) => say / total);
  });

  return (scores) => {
    const own = areas.map((_, region) => scores[1 + region] - scores[0] * cosines[1 + region]);
    const shared = says.map((row) => dot(row, own));
    return new Float32Array(owners.length).map((_, patch) => shared[owners[patch]]);
  };
}
