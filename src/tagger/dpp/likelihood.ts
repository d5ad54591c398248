import { cholesky, solveCholesky } from "../../base/math/cholesky.js";
import { dot, rowOf } from "../../base/math/vectors.js";

/** S = diag(d) + B Bᵀ, in L = diag(q) S diag(q). Logits are log q². */
export interface Kernel {
  rank: number;
  /** B: [tags, rank]. */
  factors: Float32Array;
  /** d: [tags], at least 0. Where it is 0, logits above about 25 cost precision. */
  diagonal: Float32Array;
}

interface Likelihood {
  /** −log P(Y). */
  loss: number;
  logitGradient: Float64Array;
  /** [tags, rank]. */
  factorGradient?: Float64Array;
  diagonalGradient?: Float64Array;
}

/** K_ii, for K = L (L + I)⁻¹: the probability that each tag is in the set. */
export function marginals(kernel: Kernel, logits: ArrayLike<number>): Float64Array {
  return dualOf(kernel, logits).marginals;
}

/**
 * log det(L + I) − Σ_Y log q² − log det S_Y (Wu et al., 2017), and its gradients. The last term, which is constant in
 * the logits, is included only with `wantKernel`; S_Y must then be regular, as it is when d > 0.
 */
export function likelihood(
  kernel: Kernel,
  logits: ArrayLike<number>,
  tags: ReadonlySet<number>,
  wantKernel: boolean,
): Likelihood {
  const { rank, factors, diagonal } = kernel;
  const { logNormaliser, marginals: logitGradient, weights, leverages, factor, solved } = dualOf(kernel, logits);
  let loss = logNormaliser;
  for (const tag of tags) {
    loss -= logits[tag];
    logitGradient[tag] -= 1;
  }
  if (!wantKernel) return { loss, logitGradient };

  // ∂ log det(L + I) / ∂S = W − W B C⁻¹ Bᵀ W. Its diagonal is the gradient in d; times 2B, it is 2 W B C⁻¹.
  const diagonalGradient = weights.map((weight, tag) => weight * (1 - leverages[tag]));
  const factorGradient = solved;
  for (let tag = 0; tag < diagonal.length; tag++) {
    const start = tag * rank;
    for (let i = rank - 1; i >= 0; i--) {
      const value = solved[start + i] / factor[i * rank + i];
      for (let k = 0; k < i; k++) solved[start + k] -= factor[i * rank + k] * value;
      factorGradient[start + i] = 2 * weights[tag] * value;
    }
  }

  // ∂ log det S_Y / ∂S_Y = S_Y⁻¹.
  const members = [...tags];
  const rows = members.map((tag) => rowOf(factors, tag, rank));
  const block = rows.flatMap((a, i) => rows.map((b, j) => dot(a, b) + (i === j ? diagonal[members[i]] : 0)));
  const blockFactor = cholesky(block, members.length);
  for (const [i, tag] of members.entries()) {
    const unit = new Float64Array(members.length).fill(1, i, i + 1);
    const inverse = solveCholesky(blockFactor, unit);
    diagonalGradient[tag] -= inverse[i];
    for (let j = 0; j < rows.length; j++) {
      for (let k = 0; k < rank; k++) factorGradient[tag * rank + k] -= 2 * inverse[j] * rows[j][k];
    }
  }
  return { loss: loss - logDeterminant(blockFactor, members.length), logitGradient, factorGradient, diagonalGradient };
}

/**
 * The dual, by Woodbury's identity: one r × r factor, not an m × m eigensystem. With a = 1 + q² d, W = diag(q² / a)
 * and C = I + Bᵀ W B = R Rᵀ: det(L + I) = det C Π a, and K_ii = (q_i² d_i + w_i b_iᵀ C⁻¹ b_i) / a_i.
 * As w < 1 / d, C stays well conditioned however large q is.
 */
function dualOf({ rank, factors, diagonal }: Kernel, logits: ArrayLike<number>) {
  const count = diagonal.length;
  const weights = new Float64Array(count);
  const own = new Float64Array(count);
  let logNormaliser = 0;
  for (let tag = 0; tag < count; tag++) {
    const quality = Math.exp(logits[tag]);
    own[tag] = quality * diagonal[tag];
    weights[tag] = quality / (1 + own[tag]);
    logNormaliser += Math.log1p(own[tag]);
  }
  // Both loops take four tags at a time, which spares most of their loads. Rows of zeros fill the last four.
  const solved = new Float64Array(4 * Math.ceil(count / 4) * rank);
  solved.set(factors);
  const factor = cholesky(dualMatrix(solved, weights, rank), rank);
  solveRows(factor, solved, rank);
  const leverages = new Float64Array(count);
  const marginals = new Float64Array(count);
  for (let tag = 0; tag < count; tag++) {
    let sum = 0;
    for (let at = tag * rank; at < (tag + 1) * rank; at++) sum += solved[at] * solved[at];
    leverages[tag] = weights[tag] * sum;
    marginals[tag] = (own[tag] + leverages[tag]) / (1 + own[tag]);
  }
  logNormaliser += logDeterminant(factor, rank);
  return { logNormaliser, marginals, weights, leverages, factor, solved: solved.subarray(0, count * rank) };
}

/** The lower triangle of I + Bᵀ W B. */
function dualMatrix(rows: Float64Array, weights: Float64Array, rank: number): Float64Array {
  const matrix = new Float64Array(rank * rank);
  const w = new Float64Array(weights.length + 3);
  w.set(weights);
  for (let tag = 0; tag < weights.length; tag += 4) {
    const a = tag * rank;
    const b = a + rank;
    const c = b + rank;
    const d = c + rank;
    for (let i = 0, at = 0; i < rank; i++, at += rank) {
      const wa = w[tag] * rows[a + i];
      const wb = w[tag + 1] * rows[b + i];
      const wc = w[tag + 2] * rows[c + i];
      const wd = w[tag + 3] * rows[d + i];
      for (let j = 0; j <= i; j++) {
        matrix[at + j] += wa * rows[a + j] + wb * rows[b + j] + wc * rows[c + j] + wd * rows[d + j];
      }
    }
  }
  for (let i = 0; i < rank; i++) matrix[i * rank + i] += 1;
  return matrix;
}

/** Replaces each row b by R⁻¹ b. */
function solveRows(factor: Float64Array, rows: Float64Array, rank: number): void {
  for (let a = 0; a < rows.length; a += 4 * rank) {
    const b = a + rank;
    const c = b + rank;
    const d = c + rank;
    for (let i = 0, at = 0; i < rank; i++, at += rank) {
      let restA = rows[a + i];
      let restB = rows[b + i];
      let restC = rows[c + i];
      let restD = rows[d + i];
      for (let k = 0; k < i; k++) {
        const value = factor[at + k];
        restA -= value * rows[a + k];
        restB -= value * rows[b + k];
        restC -= value * rows[c + k];
        restD -= value * rows[d + k];
      }
      const scale = 1 / factor[at + i];
      rows[a + i] = restA * scale;
      rows[b + i] = restB * scale;
      rows[c + i] = restC * scale;
      rows[d + i] = restD * scale;
    }
  }
}

function logDeterminant(factor: Float64Array, size: number): number {
  let sum = 0;
  for (let i = 0; i < size; i++) sum += 2 * Math.log(factor[i * size + i]);
  return sum;
}
