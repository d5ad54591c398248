import { constants, type FileHandle, open, stat } from "node:fs/promises";
import { readError } from "../../../base/errors.js";
import { asBuffer, type PhotoSource } from "../source.js";

/** Offsets in a file, the end excluded. */
export type Span = [start: number, end: number];

const READ_AHEAD = 2048;
const CACHED_BLOCKS = 48;
/** For a strict reader. No sound file comes near these; they end every loop and every huge count in a damaged one. */
const MAX_READS = 20_000;
const MAX_BYTES = 4 << 20;

/** Reads pieces of a file, and caches the last few. */
export class Reader {
  readonly #blocks: { start: number; bytes: Buffer }[] = [];
  #reads = 0;
  #bytes = 0;

  constructor(
    private readonly fetch: (start: number, length: number) => Promise<Buffer>,
    readonly size: number,
    readonly isStrict = false,
  ) {}

  /**
   * Decoding makes what it can of a damaged file. A fingerprint must not rest on a guess, so it takes a strict reader,
   * with which the parsers stop or throw a RangeError at damage, and which throws one when it has read too much.
   */
  strict(): Reader {
    return new Reader(this.fetch, this.size, true);
  }

  /** Gives fewer bytes at the end of the file. Fetches `atLeast` bytes, so that what follows costs no system call. */
  async read(start: number, length: number, atLeast = READ_AHEAD): Promise<Buffer> {
    const wanted = Math.min(length, this.size - start);
    if (this.isStrict) {
      this.#bytes += Math.max(0, wanted);
      if (++this.#reads > MAX_READS || this.#bytes > MAX_BYTES) throw new RangeError("the structure is too large");
      if (!(start >= 0 && length >= 0)) throw new RangeError("an offset or a length is not valid");
    }
    if (wanted <= 0) return Buffer.alloc(0);
    let block = this.#blocks.findLast(
      (kept) => kept.start <= start && start + wanted <= kept.start + kept.bytes.length,
    );
    if (!block) {
      block = { start, bytes: await this.fetch(start, Math.min(Math.max(wanted, atLeast), this.size - start)) };
      if (this.#blocks.push(block) > CACHED_BLOCKS) this.#blocks.shift();
    }
    return block.bytes.subarray(start - block.start, start - block.start + wanted);
  }

  readSpan([start, end]: Span): Promise<Buffer> {
    return this.read(start, end - start);
  }

  /** An unsigned integer in bytes that were read. Past their end it is 0, or a RangeError if this is strict. */
  uint(bytes: Buffer, at: number, length: number, littleEndian = false): number {
    return this.isStrict || at + length <= bytes.length ? uintAt(bytes, at, length, littleEndian) : 0;
  }
}

export async function withReader<T>(source: PhotoSource, work: (file: Reader) => Promise<T>): Promise<T> {
  if (typeof source !== "string") {
    return work(new Reader(async (start, length) => asBuffer(source).subarray(start, start + length), source.length));
  }
  const fail = (cause: unknown) => Promise.reject(readError(source, cause));
  const status = await stat(source).catch(fail);
  // Opening a pipe or a device could wait for ever.
  if (!status.isFile()) return fail(new Error(status.isDirectory() ? "it is a folder" : "it is not a regular file"));
  const handle = await open(source, constants.O_RDONLY | constants.O_NONBLOCK).catch(fail);
  try {
    // An editor may have replaced the file since it was looked at.
    const { size } = await handle.stat().catch(fail);
    return await work(new Reader((start, length) => readFully(handle, start, length).catch(fail), size));
  } finally {
    await handle.close();
  }
}

/** A network file system may answer with less than was asked for. */
async function readFully(handle: FileHandle, start: number, length: number): Promise<Buffer> {
  const bytes = Buffer.alloc(length);
  let filled = 0;
  for (let got = 1; got > 0 && filled < length; filled += got) {
    got = (await handle.read(bytes, filled, length - filled, start + filled)).bytesRead;
  }
  return bytes.subarray(0, filled);
}

/** An unsigned integer of 0 to 8 bytes. */
export function uintAt(bytes: Buffer, at: number, length: number, littleEndian = false): number {
  if (length === 0) return 0;
  if (length === 8) return Number(littleEndian ? bytes.readBigUInt64LE(at) : bytes.readBigUInt64BE(at));
  return littleEndian ? bytes.readUIntLE(at, length) : bytes.readUIntBE(at, length);
}
