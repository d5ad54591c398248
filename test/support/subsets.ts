import { determinant, Matrix } from "ml-matrix";
import { range } from "../../src/base/math/vectors.js";

export function subsetsOf(count) {
  return range(2 ** count).map((bits) => range(count).filter((item) => (bits >> item) & 1));
}

/** det(L_Y) = det(S_Y) Π q², directly. */
export function volumeOf(set, quality, similarity) {
  if (set.length === 0) return 1;
  const block = new Matrix(set.map((a) => set.map((b) => similarity(a, b))));
  return set.reduce((product, item) => product * quality[item], determinant(block));
}

/** Central differences of `loss` in each of `values`, by the steps that their precision really allows. */
export async function numericGradient(values, loss, step = 1e-4) {
  const gradient = [];
  for (const [at, value] of [...values].entries()) {
    values[at] = value + step;
    const [high, above] = [values[at], await loss()];
    values[at] = value - step;
    gradient.push((above - (await loss())) / (high - values[at]));
    values[at] = value;
  }
  return gradient;
}
