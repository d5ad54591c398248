import type { Picture } from "./picture.js";
import type { Reader } from "./source.js";

export const FIELD = {
  subfileType: 254,
  width: 256,
  compression: 259,
  photometric: 262,
  make: 271,
  orientation: 274,
  subDirectories: 330,
  dngVersion: 50706,
};

export interface Directory {
  /** Each field's value, where that is one whole number. */
  fields: Map<number, number>;
  /** Where libvips finds it. */
  place: { page: number } | { tiff: { subifd: number } };
}

/** A RAW file has a handful; a damaged one may have a loop. */
const MOST_DIRECTORIES = 8;

/** The first pages of a TIFF structure, with the first page's subdirectories. It stops at what cannot be read. */
export async function readDirectories(read: Reader): Promise<Directory[]> {
  const head = await read(0, 8);
  const numberAt = (bytes: Buffer, at: number, length: number) =>
    at + length > bytes.length ? 0 : head[0] === 0x49 ? bytes.readUIntLE(at, length) : bytes.readUIntBE(at, length);
  const directoryAt = async (start: number) => {
    const count = numberAt(await read(start, 2), 0, 2);
    const entries = await read(start + 2, 12 * count + 4);
    const fields = new Map<number, number>();
    let children = 0;
    for (let at = 0; at + 12 <= entries.length; at += 12) {
      const [field, isShort] = [numberAt(entries, at, 2), numberAt(entries, at + 2, 2) === 3];
      fields.set(field, numberAt(entries, at + 8, isShort ? 2 : 4));
      if (field === FIELD.subDirectories) children = Math.min(numberAt(entries, at + 4, 4), MOST_DIRECTORIES);
    }
    return { fields, children, next: numberAt(entries, 12 * count, 4) };
  };

  const directories: Directory[] = [];
  for (let page = 0, start = numberAt(head, 4, 4); start > 0 && page < MOST_DIRECTORIES; page++) {
    const { fields, children, next } = await directoryAt(start);
    directories.push({ fields, place: { page } });
    // One offset fits in the field itself; for more, the field points at their list.
    const pointer = fields.get(FIELD.subDirectories) ?? 0;
    for (let subifd = 0; page === 0 && subifd < children; subifd++) {
      const child = children === 1 ? pointer : numberAt(await read(pointer + 4 * subifd, 4), 0, 4);
      directories.push({ fields: (await directoryAt(child)).fields, place: { tiff: { subifd } } });
    }
    start = next;
  }
  return directories;
}

/** RGBA pixels as an uncompressed TIFF, since sharp takes a colour profile only from inside a file. */
export function wrapInTiff({ width, height, data }: Picture, icc: Uint8Array = new Uint8Array()): Buffer {
  const [SHORT, LONG, BYTES, start] = [3, 4, 7, 256];
  const entries = [
    [256, LONG, 1, width],
    [257, LONG, 1, height],
    [258, SHORT, 1, 8], // bits a sample
    [262, SHORT, 1, 2], // RGB
    [273, LONG, 1, start],
    [277, SHORT, 1, 4], // samples a pixel
    [279, LONG, 1, data.length],
    [338, SHORT, 1, 2], // the fourth is alpha, not premultiplied
    ...(icc.length > 4 ? [[34675, BYTES, icc.length, start + data.length]] : []),
  ];
  const head = Buffer.alloc(start);
  head.write("II*\0\x08");
  let at = head.writeUInt16LE(entries.length, 8);
  for (const [field, type, count, value] of entries) {
    for (const word of [field + type * 2 ** 16, count, value]) at = head.writeUInt32LE(word, at);
  }
  return Buffer.concat([head, data, icc]);
}
