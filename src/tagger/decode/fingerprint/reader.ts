import type { FileHandle } from "node:fs/promises";

/** Offsets in a file, the end excluded. */
export type Span = [start: number, end: number];

const READ_AHEAD = 2048;
const BLOCKS_KEPT = 48;
/** No sound file comes near these; they end every loop and every huge count in a damaged one. */
const MAX_STEPS = 20_000;
const MAX_BYTES = 4 << 20;

/** Reads pieces of an open file, within a budget, and remembers the last few. */
export class Reader {
  readonly size: number;
  readonly #handle: FileHandle;
  readonly #blocks: { start: number; bytes: Buffer }[] = [];
  #steps = 0;
  #bytes = 0;

  constructor(handle: FileHandle, size: number) {
    this.#handle = handle;
    this.size = size;
  }

  /** Gives fewer bytes at the end of the file. Fetches `atLeast` bytes, so that what follows costs no system call. */
  async read(start: number, length: number, atLeast = READ_AHEAD): Promise<Buffer> {
    const wanted = Math.min(length, this.size - start);
    this.#bytes += Math.max(0, wanted);
    if (++this.#steps > MAX_STEPS || this.#bytes > MAX_BYTES) throw new RangeError("the structure is too large");
    if (!(start >= 0 && length >= 0)) throw new RangeError("an offset or a length is not valid");
    if (wanted <= 0) return Buffer.alloc(0);
    let block = this.#blocks.findLast(
      (kept) => kept.start <= start && start + wanted <= kept.start + kept.bytes.length,
    );
    if (!block) {
      const bytes = Buffer.allocUnsafe(Math.min(Math.max(wanted, atLeast), this.size - start));
      let filled = 0;
      // A network file system may answer with less than was asked for.
      for (let got = 1; got > 0 && filled < bytes.length; filled += got) {
        got = (await this.#handle.read(bytes, filled, bytes.length - filled, start + filled)).bytesRead;
      }
      block = { start, bytes: bytes.subarray(0, filled) };
      if (this.#blocks.push(block) > BLOCKS_KEPT) this.#blocks.shift();
    }
    return block.bytes.subarray(start - block.start, start - block.start + wanted);
  }

  readSpan([start, end]: Span): Promise<Buffer> {
    return this.read(start, end - start);
  }

  /** The parts of `spans` that the file holds, with neighbours joined. */
  clip(spans: readonly Span[]): Span[] {
    const held: Span[] = [];
    for (const [start, claimedEnd] of spans) {
      const [end, last] = [Math.min(claimedEnd, this.size), held.at(-1)];
      if (!(start < end)) continue;
      if (last?.[1] === start) last[1] = end;
      else held.push([start, end]);
    }
    return held;
  }
}

/** An unsigned integer of 0 to 8 bytes. */
export function uintAt(bytes: Buffer, at: number, length: number, littleEndian = false): number {
  if (length === 0) return 0;
  if (length === 8) return Number(littleEndian ? bytes.readBigUInt64LE(at) : bytes.readBigUInt64BE(at));
  return littleEndian ? bytes.readUIntLE(at, length) : bytes.readUIntBE(at, length);
}
