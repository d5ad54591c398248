import type { Outline } from "./outline.js";
import { type Reader, type Span, uintAt } from "./reader.js";

const TAG = {
  subfileType: 254,
  compression: 259,
  stripOffsets: 273,
  orientation: 274,
  stripLengths: 279,
  panasonicData: 280,
  tileOffsets: 324,
  tileLengths: 325,
  subDirectories: 330,
  jpegOffset: 513,
  jpegLength: 514,
};
/** Size, depth, compression, colour model, layout of strips and tiles, predictor, palette and JPEG tables. */
const CODING_TAGS = [256, 257, 258, 259, 262, 266, 277, 278, 284, 317, 320, 322, 323, 338, 339, 347];
/** By field type, for the types that hold whole numbers. */
const BYTES_OF: Record<number, number> = { 1: 1, 3: 2, 4: 4, 7: 1, 8: 2, 9: 4, 13: 4, 16: 8, 18: 8 };
const [BIG_TIFF, RW2] = [43, 0x55];
/** Only a file's first page is tagged, so the last pages of a long document need not count. */
const MAX_DIRECTORIES = 16;

type Source = Pick<Reader, "read">;

/** Opens the TIFF structure at `base`, from which its offsets count. */
async function openTiff(file: Source, base: number) {
  const head = await file.read(base, 16);
  const littleEndian = head[0] === 0x49;
  const uint = (bytes: Buffer, at: number, length: number) => uintAt(bytes, at, length, littleEndian);
  const magic = uint(head, 2, 2);
  const [word, countBytes] = magic === BIG_TIFF ? [8, 8] : [4, 2];
  const entryBytes = 4 + 2 * word;

  async function directoryAt(offset: number) {
    const count = uint(await file.read(base + offset, countBytes), 0, countBytes);
    const table = await file.read(base + offset + countBytes, Math.min(count, 4096) * entryBytes + word);
    const entries = new Map<number, number>();
    for (let i = 0; i < count; i++) entries.set(uint(table, i * entryBytes, 2), i * entryBytes);
    const end = count * entryBytes;
    return {
      next: table.length < end + word ? 0 : uint(table, end, word),
      /** Numbers and not bytes, since an editor may store the same value in a wider type. */
      async values(tag: number): Promise<number[]> {
        const at = entries.get(tag);
        const each = at === undefined ? undefined : BYTES_OF[uint(table, at + 2, 2)];
        if (at === undefined || !each) return [];
        const [length, slot] = [uint(table, at + 4, word) * each, at + 4 + word];
        const bytes =
          length > word ? await file.read(base + uint(table, slot, word), length) : table.subarray(slot, slot + length);
        return Array.from({ length: Math.floor(bytes.length / each) }, (_, i) => uint(bytes, i * each, each));
      },
    };
  }
  return { littleEndian, magic, first: uint(head, word, word), directoryAt };
}

/** The orientation in the Exif block at `start`. Broken Exif is like none, as it is to a decoder. */
export async function exifOrientation(file: Source, start: number): Promise<number> {
  try {
    const hasName = (await file.read(start, 4)).toString("latin1") === "Exif";
    const tiff = await openTiff(file, hasName ? start + 6 : start);
    const [orientation] = await (await tiff.directoryAt(tiff.first)).values(TAG.orientation);
    return orientation >= 1 && orientation <= 8 ? orientation : 1;
  } catch (error) {
    if (error instanceof RangeError) return 1;
    throw error;
  }
}

/** TIFF, BigTIFF and the RAW formats built on them. Thumbnails and previews count only if there is nothing else. */
export async function outlineTiff(file: Reader): Promise<Outline> {
  const tiff = await openTiff(file, 0);
  const images = [];
  const offsets = new Set([tiff.first]);
  for (const offset of offsets) {
    const { values, next } = await tiff.directoryAt(offset);
    const spansOf = async (offsetsTag: number, lengthsTag: number) => {
      const [starts, lengths] = [await values(offsetsTag), await values(lengthsTag)];
      return starts.map((start, i): Span => [start, start + (lengths[i] ?? 0)]);
    };
    let spans = [
      ...(await spansOf(TAG.stripOffsets, TAG.stripLengths)),
      ...(await spansOf(TAG.tileOffsets, TAG.tileLengths)),
    ];
    if (tiff.magic === RW2 && offset === tiff.first) {
      // Panasonic's strip fields are often wrong; its sensor data runs to the end of the file.
      const [start = spans[0]?.[0]] = await values(TAG.panasonicData);
      spans = [[start, file.size]];
    }
    const isReduced = spans.length === 0 || ((await values(TAG.subfileType))[0] & 1) === 1;
    if (spans.length === 0) spans = await spansOf(TAG.jpegOffset, TAG.jpegLength);
    if (file.clip(spans).length > 0) images.push({ values, spans, isReduced });
    for (const linked of [...(await values(TAG.subDirectories)), next]) {
      if (linked > 0 && linked < file.size && offsets.size < MAX_DIRECTORIES) offsets.add(linked);
    }
  }
  const counted = images.every(({ isReduced }) => isReduced) ? images : images.filter(({ isReduced }) => !isReduced);
  const headers = [`${tiff.littleEndian}`];
  let uncompressed = false;
  for (const { values, spans } of counted) {
    for (const tag of CODING_TAGS) headers.push((await values(tag)).join());
    if (tiff.magic !== RW2) headers.push(spans.map(([start, end]) => end - start).join());
    // PackBits, 32773, leaves a photo almost as it is.
    uncompressed ||= [undefined, 1, 32773].includes((await values(TAG.compression))[0]);
  }
  const payload = counted.flatMap(({ spans }) => spans);
  return { format: "tiff", headers, orientation: await exifOrientation(file, 0), payload, uncompressed };
}

/** From an MPF block (CIPA DC-007): where its second picture was said to start, and the length of all but the first. */
export async function mpfPictures(file: Reader, base: number): Promise<{ start: number; length: number }> {
  const tiff = await openTiff(file, base);
  const table = Buffer.from(await (await tiff.directoryAt(tiff.first)).values(0xb002));
  let length = 0;
  for (let at = 16; at + 16 <= table.length; at += 16) length += uintAt(table, at + 4, 4, tiff.littleEndian);
  return { start: base + uintAt(table, 24, 4, tiff.littleEndian), length };
}
