import type { Size } from "../picture.js";
import type { Reader } from "../source.js";

export const FIELD = {
  subfileType: 254,
  width: 256,
  bitsPerSample: 258,
  compression: 259,
  photometric: 262,
  make: 271,
  orientation: 274,
  rowsPerStrip: 278,
  planarConfiguration: 284,
  tileWidth: 322,
  tileHeight: 323,
  subDirectories: 330,
  extraSamples: 338,
  dngVersion: 50706,
};

export interface Directory {
  /** Each field's first value, where that is a whole number. */
  fields: Map<number, number>;
  /** For each channel after the colours: 0 if it is unspecified, and 1 or 2 if it is alpha. */
  extraSamples: number[];
  /** Where libvips finds it. */
  place: { page: number } | { tiff: { subifd: number } };
}

/** A RAW file has a handful; a damaged one may have a loop. */
const MAX_DIRECTORIES = 8;
const [MAX_FIELDS, MAX_VALUES] = [4096, 64];
const BIG_TIFF = 43;
/** By field type. The other whole numbers have four. */
const BYTES_OF: Record<number, number> = { 1: 1, 3: 2, 8: 2, 16: 8, 18: 8 };
/** The fields whose values are worth a read when they are too many to lie in the directory itself. */
const LISTS = [FIELD.bitsPerSample, FIELD.subDirectories, FIELD.extraSamples];

/** The first pages of a TIFF or BigTIFF, with the first page's subdirectories. It stops at what cannot be read. */
export async function readDirectories(read: Reader): Promise<Directory[]> {
  const head = await read(0, 16);
  const numberAt = (bytes: Buffer, at: number, length: number) => {
    if (at + length > bytes.length) return 0;
    // Six bytes hold any offset.
    const low = Math.min(length, 6);
    return head[0] === 0x49 ? bytes.readUIntLE(at, low) : bytes.readUIntBE(at + length - low, low);
  };
  const [word, countBytes] = numberAt(head, 2, 2) === BIG_TIFF ? [8, 8] : [4, 2];
  const entryBytes = 4 + 2 * word;
  const directoryAt = async (start: number) => {
    const count = Math.min(numberAt(await read(start, countBytes), 0, countBytes), MAX_FIELDS);
    const entries = await read(start + countBytes, entryBytes * count + word);
    const lists = new Map<number, number[]>();
    for (let at = 0; at + entryBytes <= entries.length; at += entryBytes) {
      const [field, each] = [numberAt(entries, at, 2), BYTES_OF[numberAt(entries, at + 2, 2)] ?? 4];
      const [length, slot] = [Math.min(numberAt(entries, at + 4, word), MAX_VALUES), at + 4 + word];
      const isElsewhere = length * each > word && LISTS.includes(field) && !lists.has(field);
      const bytes = isElsewhere ? await read(numberAt(entries, slot, word), length * each) : entries.subarray(slot);
      lists.set(
        field,
        Array.from({ length }, (_, i) => numberAt(bytes, i * each, each)),
      );
    }
    return {
      fields: new Map([...lists].map(([field, [first = 0]]) => [field, first])),
      extraSamples: lists.get(FIELD.extraSamples) ?? [],
      children: lists.get(FIELD.subDirectories)?.slice(0, MAX_DIRECTORIES) ?? [],
      next: numberAt(entries, entryBytes * count, word),
    };
  };

  const directories: Directory[] = [];
  for (let page = 0, start = numberAt(head, word, word); start > 0 && page < MAX_DIRECTORIES; page++) {
    const { fields, extraSamples, children, next } = await directoryAt(start);
    directories.push({ fields, extraSamples, place: { page } });
    for (const [subifd, child] of page === 0 ? children.entries() : []) {
      const { fields, extraSamples } = await directoryAt(child);
      directories.push({ fields, extraSamples, place: { tiff: { subifd } } });
    }
    start = next;
  }
  return directories;
}

/** Four samples a pixel: RGBA, or inks. */
export interface Quads extends Size {
  data: Uint8Array | Uint16Array;
  isCmyk?: boolean;
}

/** Pixels as an uncompressed TIFF, since sharp takes a colour profile, or inks, only from inside a file. */
export function wrapInTiff({ width, height, data, isCmyk }: Quads, icc: Uint8Array = new Uint8Array()): Buffer {
  const [SHORT, LONG, BYTES, start] = [3, 4, 7, 256];
  const entries = [
    [256, LONG, 1, width],
    [257, LONG, 1, height],
    [258, SHORT, 1, 8 * data.BYTES_PER_ELEMENT],
    [262, SHORT, 1, isCmyk ? 5 : 2],
    [273, LONG, 1, start],
    [277, SHORT, 1, 4], // samples a pixel
    [279, LONG, 1, data.byteLength],
    ...(isCmyk ? [] : [[338, SHORT, 1, 2]]), // the fourth is alpha, not premultiplied
    ...(icc.length > 4 ? [[34675, BYTES, icc.length, start + data.byteLength]] : []),
  ];
  const head = Buffer.alloc(start);
  head.write("II*\0\x08");
  let at = head.writeUInt16LE(entries.length, 8);
  for (const [field, type, count, value] of entries) {
    for (const word of [field + type * 2 ** 16, count, value]) at = head.writeUInt32LE(word, at);
  }
  return Buffer.concat([head, new Uint8Array(data.buffer, data.byteOffset, data.byteLength), icc]);
}
