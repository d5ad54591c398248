import { Matrix, QR, SVD, solve } from "ml-matrix";
import { expect, test } from "vitest";
import { largestDifference, unitRows } from "../../../test/support/numbers.js";
import { rowsOf, stack } from "../../base/math/matrix.js";
import { seededRandom } from "../../base/math/random.js";
import { range } from "../../base/math/vectors.js";
import { factorise, momentsOf } from "./leml.js";

const x = new Matrix(unitRows(1, 30, 6));
const y = new Matrix(unitRows(2, 30, 4).map((row) => row.map((value) => Number(value > 0))));
const gap = (a, b) => largestDifference(a.to1DArray(), b.to1DArray());

async function fitted(features, rank, lambda, rounds) {
  const moments = await momentsOf(stack(features.to2DArray()), stack(y.to2DArray()));
  const factors = await factorise(moments, rank, lambda, seededRandom(1), rounds);
  const [w, h] = [factors.w, factors.h].map((factor) => new Matrix(rowsOf(factor)));
  const map = w.mmul(h.transpose());
  const objective = Matrix.sub(y, features.mmul(map)).norm() ** 2 + lambda * (w.norm() ** 2 + h.norm() ** 2);
  return { w, h, map, objective };
}

test("every round lowers the objective", async () => {
  const fits = await Promise.all(range(6).map((rounds) => fitted(x, 2, 0.5, rounds)));
  for (const i of range(5)) expect(fits[i + 1].objective).toBeLessThan(fits[i].objective);
});

test("each factor ends as the ridge regression given the other", async () => {
  const { w, h } = await fitted(x, 3, 0.5, 200);
  const ridge = (a, b) => solve(a.transpose().mmul(a).add(Matrix.eye(a.columns).mul(0.5)), a.transpose().mmul(b));
  expect(gap(h.transpose(), ridge(x.mmul(w), y))).toBeLessThan(1e-3);
  // X W Hᵀ, read by rows, is (X ⊗ H) times W read by rows.
  expect(gap(w, ridge(x.kroneckerProduct(h), Matrix.columnVector(y.to1DArray())))).toBeLessThan(1e-3);
});

test("at full rank, as λ vanishes, it is least squares", async () => {
  expect(gap((await fitted(x, 4, 1e-5, 20)).map, solve(x, y))).toBeLessThan(1e-3);
});

// The penalty is at best 2λ times the nuclear norm of W Hᵀ, which gives a closed form.
test.each([2, 4])("on orthonormal features it keeps %i singular values of XᵀY, each less λ", async (rank) => {
  const q = new QR(x).orthogonalMatrix;
  const { leftSingularVectors: u, diagonal, rightSingularVectors: v } = new SVD(q.transpose().mmul(y));
  const kept = Matrix.diag(diagonal.map((value, i) => (i < rank ? Math.max(0, value - 0.5) : 0)));
  expect(gap((await fitted(q, rank, 0.5, 200)).map, u.mmul(kept).mmul(v.transpose()))).toBeLessThan(1e-3);
});
