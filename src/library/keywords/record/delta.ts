import { deflateRawSync, inflateRawSync } from "node:zlib";

/** ExifTool moves a picture's data in long unchanged stretches, so only those are looked for. */
const BLOCK = 1024;
/** Each may read the whole source. Past this the two have too little in common for a journal to hold the rest. */
const MAX_SEARCHES = 2048;

/**
 * What makes `target` from `source`, as text: for each piece, the lengths of its new bytes and of a stretch of the
 * source, that stretch's start, and the new bytes. Undefined if they differ too much.
 */
export function deltaOf(source: Buffer, target: Buffer): string | undefined {
  const pieces: Buffer[] = [];
  let [done, at, expected] = [0, 0, 0];
  const add = (end: number, start: number, length: number) => {
    const head = Buffer.alloc(12);
    for (const [index, value] of [end - done, length, start].entries()) head.writeUInt32LE(value, 4 * index);
    pieces.push(head, target.subarray(done, end));
  };
  for (let searches = 0; at + BLOCK <= target.length; searches++) {
    if (searches === MAX_SEARCHES) return undefined;
    const block = target.subarray(at, at + BLOCK);
    let start = source.indexOf(block, expected);
    if (start < 0) start = source.subarray(0, expected + BLOCK).indexOf(block);
    if (start < 0) {
      at += BLOCK;
      continue;
    }
    while (at > done && start > 0 && target[at - 1] === source[start - 1]) [at, start] = [at - 1, start - 1];
    let length = 0;
    while (at + length < target.length && target[at + length] === source[start + length]) length++;
    add(at, start, length);
    at += length;
    [done, expected] = [at, start + length];
  }
  add(target.length, 0, 0);
  return deflateRawSync(Buffer.concat(pieces)).toString("base64");
}

export function applyDelta(source: Buffer, delta: string): Buffer {
  const bytes = inflateRawSync(Buffer.from(delta, "base64"), { maxOutputLength: 2 * BLOCK * MAX_SEARCHES });
  const pieces: Buffer[] = [];
  for (let at = 0; at < bytes.length; ) {
    const [added, length, start] = [0, 4, 8].map((offset) => bytes.readUInt32LE(at + offset));
    at += 12 + added;
    pieces.push(bytes.subarray(at - added, at), source.subarray(start, start + length));
  }
  return Buffer.concat(pieces);
}
