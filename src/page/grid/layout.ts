/**
 * The tallest that the scrolled element gets. Firefox stops at 17.8 million pixels, and Chromium at 33.5 million
 * device pixels, which on a phone of density 4 is 8.4 million.
 */
export const MAX_HEIGHT = 6_000_000;
const SPARE_ROWS = 2;

export interface Frame {
  count: number;
  /** Of the scrolling window, in pixels. */
  width: number;
  height: number;
  /** The narrowest that a tile may be, the room under its square picture, and the room between tiles. */
  least: number;
  caption: number;
  gap: number;
}

/** Where tiles go. An offset is a distance down the whole grid, which may be taller than the element that scrolls. */
export class Layout {
  readonly columns: number;
  readonly side: number;
  readonly pitch: number;
  readonly scrollHeight: number;
  /** Pixels of the grid for each pixel scrolled. */
  readonly #ratio: number;
  readonly #lastOffset: number;

  constructor(readonly frame: Frame) {
    const { count, width, height, least, caption, gap } = frame;
    this.columns = Math.max(1, Math.floor((width - gap) / (least + gap)));
    this.side = Math.max(1, (width - gap) / this.columns - gap);
    this.pitch = Math.ceil(this.side + caption + gap);
    const whole = Math.ceil(count / this.columns) * this.pitch + gap;
    this.scrollHeight = Math.min(whole, MAX_HEIGHT);
    this.#lastOffset = Math.max(0, whole - height);
    this.#ratio = whole > MAX_HEIGHT ? this.#lastOffset / (MAX_HEIGHT - height) : 1;
  }

  offsetAt(scrollTop: number): number {
    return Math.max(0, Math.min(this.#lastOffset, scrollTop * this.#ratio));
  }

  scrollTopAt(offset: number): number {
    return Math.max(0, Math.min(this.#lastOffset, offset)) / this.#ratio;
  }

  /** How far the tiles lie above their offsets, which is 0 unless the grid is taller than the element. */
  shiftAt(scrollTop: number): number {
    return this.offsetAt(scrollTop) * (1 - 1 / this.#ratio);
  }

  placeOf(index: number): { left: number; top: number } {
    const { gap } = this.frame;
    const row = Math.floor(index / this.columns);
    return { left: gap + (index % this.columns) * (this.side + gap), top: gap + row * this.pitch };
  }

  /** The first tile of the top row in view. */
  firstAt(scrollTop: number): number {
    return Math.floor(this.offsetAt(scrollTop) / this.pitch) * this.columns;
  }

  /** The tiles to draw, from `start` up to but not including `end`. */
  rangeAt(scrollTop: number): { start: number; end: number } {
    const offset = this.offsetAt(scrollTop);
    const start = Math.max(0, Math.floor(offset / this.pitch) - SPARE_ROWS) * this.columns;
    const rows = Math.ceil((offset + this.frame.height) / this.pitch) + SPARE_ROWS;
    return { start, end: Math.min(this.frame.count, rows * this.columns) };
  }

  /** The nearest scroll position that shows the whole of a tile. */
  reveal(index: number, scrollTop: number): number {
    const { gap, height } = this.frame;
    const { top } = this.placeOf(index);
    return this.scrollTopAt(Math.min(top - gap, Math.max(this.offsetAt(scrollTop), top + this.pitch - height)));
  }

  /** The tile that a key moves to, if it is such a key. */
  move(index: number, key: string): number | undefined {
    const { count, height } = this.frame;
    const page = Math.max(1, Math.floor(height / this.pitch)) * this.columns;
    const steps: Record<string, number | undefined> = {
      ...{ ArrowLeft: -1, ArrowRight: 1, ArrowUp: -this.columns, ArrowDown: this.columns },
      ...{ PageUp: -page, PageDown: page, Home: -count, End: count },
    };
    const step = steps[key];
    return step === undefined ? undefined : Math.max(0, Math.min(count - 1, index + step));
  }
}
