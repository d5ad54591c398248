export type Floats = Float32Array | Float64Array;

export function dot(a: ArrayLike<number>, b: ArrayLike<number>): number {
  let sum = 0;
  for (let i = 0; i < a.length; i++) sum += a[i] * b[i];
  return sum;
}

/** Scales to unit length, in place. A zero vector stays zero. */
export function normalise<T extends Floats>(vector: T): T {
  const scale = 1 / (Math.sqrt(dot(vector, vector)) || 1);
  for (let i = 0; i < vector.length; i++) vector[i] *= scale;
  return vector;
}

export function cosine(a: ArrayLike<number>, b: ArrayLike<number>): number {
  return dot(a, b) / (Math.sqrt(dot(a, a) * dot(b, b)) || 1);
}

/** A view of one row of a row-major matrix. */
export function rowOf<T extends Floats>(matrix: T, row: number, width: number): T {
  return matrix.subarray(row * width, (row + 1) * width) as T;
}

export function addScaled(sum: Float32Array, vector: Float32Array, scale: number): Float32Array {
  for (let i = 0; i < sum.length; i++) sum[i] += scale * vector[i];
  return sum;
}

export function concatenate(parts: readonly Float32Array[]): Float32Array {
  const joined = new Float32Array(parts.reduce((length, part) => length + part.length, 0));
  let at = 0;
  for (const part of parts) {
    joined.set(part, at);
    at += part.length;
  }
  return joined;
}

export function meanRow(matrix: Floats, width: number): Float32Array {
  const sum = new Float64Array(width);
  for (let start = 0; start < matrix.length; start += width) {
    for (let i = 0; i < width; i++) sum[i] += matrix[start + i];
  }
  return Float32Array.from(sum, (value) => (value * width) / matrix.length);
}

export function mean(values: ArrayLike<number>): number {
  let sum = 0;
  for (let i = 0; i < values.length; i++) sum += values[i];
  return values.length ? sum / values.length : 0;
}

export function largestMagnitude(values: ArrayLike<number>): number {
  let largest = 0;
  for (let i = 0; i < values.length; i++) largest = Math.max(largest, Math.abs(values[i]));
  return largest;
}

/** Indices from the greatest value to the least; ties keep their order. */
export function rankDescending(values: ArrayLike<number>, indices: number[] = range(values.length)): number[] {
  return indices.toSorted((a, b) => values[b] - values[a]);
}

export function range(length: number): number[] {
  return Array.from({ length }, (_, i) => i);
}

export function sigmoid(logit: number): number {
  return 1 / (1 + Math.exp(-logit));
}
