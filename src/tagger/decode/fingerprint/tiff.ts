import type { Reader, Span } from "../containers/reader.js";
import { exifOrientation, FIELD, openTiff } from "../containers/tiff.js";
import { clip, type Outline } from "./outline.js";

/** Size, depth, compression, colour model, layout of strips and tiles, predictor, palette and JPEG tables. */
const CODING_FIELDS = [256, 257, 258, 259, 262, 266, 277, 278, 284, 317, 320, 322, 323, 338, 339, 347];
/** Panasonic's number in place of TIFF's 42. */
const RW2 = 0x55;
/** Only a file's first page is tagged, so the last pages of a long document need not count. */
const MAX_DIRECTORIES = 16;

/** TIFF, BigTIFF and the RAW formats built on them. Thumbnails and previews count only if there is nothing else. */
export async function outlineTiff(file: Reader): Promise<Outline> {
  const tiff = await openTiff(file);
  const images = [];
  const offsets = new Set([tiff.first]);
  for (const offset of offsets) {
    const { values, next } = await tiff.directoryAt(offset);
    const spansOf = async (offsetsField: number, lengthsField: number) => {
      const [starts, lengths] = [await values(offsetsField), await values(lengthsField)];
      return starts.map((start, i): Span => [start, start + (lengths[i] ?? 0)]);
    };
    let spans = [
      ...(await spansOf(FIELD.stripOffsets, FIELD.stripLengths)),
      ...(await spansOf(FIELD.tileOffsets, FIELD.tileLengths)),
    ];
    if (tiff.magic === RW2 && offset === tiff.first) {
      // Panasonic's strip fields are often wrong; its sensor data runs to the end of the file.
      const [start = spans[0]?.[0]] = await values(FIELD.panasonicData);
      spans = [[start, file.size]];
    }
    const isReduced = spans.length === 0 || ((await values(FIELD.subfileType))[0] & 1) === 1;
    if (spans.length === 0) spans = await spansOf(FIELD.jpegOffset, FIELD.jpegLength);
    if (clip(spans, file.size).length > 0) images.push({ values, spans, isReduced });
    for (const linked of [...(await values(FIELD.subDirectories)), next]) {
      if (linked > 0 && linked < file.size && offsets.size < MAX_DIRECTORIES) offsets.add(linked);
    }
  }
  const counted = images.every(({ isReduced }) => isReduced) ? images : images.filter(({ isReduced }) => !isReduced);
  const headers = [`${tiff.littleEndian}`];
  let uncompressed = false;
  for (const { values, spans } of counted) {
    for (const field of CODING_FIELDS) headers.push((await values(field)).join());
    if (tiff.magic !== RW2) headers.push(spans.map(([start, end]) => end - start).join());
    // PackBits, 32773, leaves a photo almost as it is.
    uncompressed ||= [undefined, 1, 32773].includes((await values(FIELD.compression))[0]);
  }
  const payload = counted.flatMap(({ spans }) => spans);
  return { format: "tiff", headers, orientation: await exifOrientation(file, 0), payload, uncompressed };
}
