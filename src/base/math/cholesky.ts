/** The lower triangle R of a positive definite `matrix` [size, size] = R Rᵀ. Only its lower triangle is read. */
export function cholesky(matrix: ArrayLike<number>, size: number): Float64Array {
  const factor = new Float64Array(size * size);
  for (let i = 0; i < size; i++) {
    for (let j = 0; j <= i; j++) {
      let rest = matrix[i * size + j];
      for (let k = 0; k < j; k++) rest -= factor[i * size + k] * factor[j * size + k];
      factor[i * size + j] = i === j ? Math.sqrt(rest) : rest / factor[j * size + j];
    }
  }
  return factor;
}

/** Solves R y = b, in place. */
export function solveLower(factor: Float64Array, b: Float64Array): Float64Array {
  const size = b.length;
  for (let i = 0; i < size; i++) {
    let rest = b[i];
    for (let k = 0; k < i; k++) rest -= factor[i * size + k] * b[k];
    b[i] = rest / factor[i * size + i];
  }
  return b;
}

/** Solves R Rᵀ x = b, in place. */
export function solveCholesky(factor: Float64Array, b: Float64Array): Float64Array {
  const size = b.length;
  solveLower(factor, b);
  for (let i = size - 1; i >= 0; i--) {
    b[i] /= factor[i * size + i];
    for (let k = 0; k < i; k++) b[k] -= factor[i * size + k] * b[i];
  }
  return b;
}
