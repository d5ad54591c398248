import { type Picture, type Size, sizeFor, type Target } from "../picture.js";

/** Leaves the last resize, which has a better filter, at least this much to do. */
const MARGIN = 1.5;

/** Averages a picture over blocks as its pieces arrive, so that neither it nor a copy need be held whole. */
export class Shrinker {
  readonly #original: Size;
  readonly #block: Size;
  readonly #size: Size;
  /** [height, width, 4]: the colours weighted by alpha, and alpha. */
  readonly #sums: Float32Array;

  constructor(original: Size, target: Target) {
    const wanted = sizeFor(original, target);
    const blockOf = (side: keyof Size) => Math.max(1, Math.floor(original[side] / (MARGIN * wanted[side])));
    this.#original = original;
    this.#block = { width: blockOf("width"), height: blockOf("height") };
    this.#size = {
      width: Math.ceil(original.width / this.#block.width),
      height: Math.ceil(original.height / this.#block.height),
    };
    this.#sums = new Float32Array(4 * this.#size.width * this.#size.height);
  }

  /** Adds an RGBA piece, which may hang over any edge. */
  add({ width, height, data }: Picture, left = 0, top = 0, stride = 4 * width): this {
    const [sums, block] = [this.#sums, this.#block];
    const [right, bottom] = [
      Math.min(left + width, this.#original.width),
      Math.min(top + height, this.#original.height),
    ];
    for (let y = Math.max(0, top); y < bottom; y++) {
      const row = Math.floor(y / block.height) * this.#size.width;
      for (let x = Math.max(0, left); x < right; ) {
        const column = Math.floor(x / block.width);
        let [red, green, blue, coverage] = [0, 0, 0, 0];
        for (const end = Math.min(right, (column + 1) * block.width); x < end; x++) {
          const from = (y - top) * stride + 4 * (x - left);
          const alpha = data[from + 3];
          red += data[from] * alpha;
          green += data[from + 1] * alpha;
          blue += data[from + 2] * alpha;
          coverage += alpha;
        }
        const to = 4 * (row + column);
        sums[to] += red;
        sums[to + 1] += green;
        sums[to + 2] += blue;
        sums[to + 3] += coverage;
      }
    }
    return this;
  }

  result(): Picture {
    const [sums, data] = [this.#sums, new Uint8Array(this.#sums.length)];
    const extent = (side: keyof Size, at: number) =>
      Math.min(this.#block[side], this.#original[side] - at * this.#block[side]);
    for (let y = 0, at = 0; y < this.#size.height; y++) {
      for (let x = 0; x < this.#size.width; x++, at += 4) {
        for (let c = 0; c < 3; c++) data[at + c] = sums[at + c] / (sums[at + 3] || 1) + 0.5;
        data[at + 3] = sums[at + 3] / (extent("width", x) * extent("height", y)) + 0.5;
      }
    }
    return { ...this.#size, data };
  }
}
