import { crc32, deflateSync } from "node:zlib";

const SAMPLE_FORMATS = { Int: 2, Flo: 3 };

/** An uncompressed TIFF of a typed array, [height, width, channels]. `fields` maps tag numbers to lists of values. */
export function tiffOf(samples, width, height, fields = {}, { isBig = false } = {}) {
  const channels = samples.length / (width * height);
  const each = (value) => Array(channels).fill(value);
  const [start, word] = [1024, isBig ? 8 : 4];
  const entries = Object.entries({
    256: [width],
    257: [height],
    258: each(8 * samples.BYTES_PER_ELEMENT),
    259: [1],
    262: [channels < 3 ? 1 : 2],
    273: [start],
    277: [channels],
    279: [samples.byteLength],
    339: each(SAMPLE_FORMATS[samples.constructor.name.slice(0, 3)] ?? 1),
    ...fields,
  });
  const head = Buffer.alloc(start);
  head.write(isBig ? "49492b000800000010" : "49492a0008", "hex");
  head.writeUInt16LE(entries.length, 2 * word);
  let [at, spare] = [isBig ? 24 : 10, 512];
  for (const [tag, values] of entries) {
    const Type = values[0] > 65_535 ? Uint32Array : Uint16Array;
    const bytes = new Uint8Array(Type.from(values).buffer);
    head.writeUInt32LE(Number(tag) + 2 ** 16 * (Type === Uint16Array ? 3 : 4), at);
    head.writeUInt32LE(values.length, at + 4);
    if (bytes.length > word) head.writeUInt32LE(spare, at + 4 + word);
    head.set(bytes, bytes.length > word ? spare : at + 4 + word);
    [at, spare] = [at + 4 + 2 * word, spare + bytes.length];
  }
  return Buffer.concat([head, new Uint8Array(samples.buffer)]);
}

export const words = (...values) => Buffer.from(Uint32Array.from(values).buffer).swap32();

/** An RGBA PNG with the chunks given, each a type and its content. */
export function pngOf(width, height, chunks, { bits = 8, isInterlaced = false } = {}) {
  const header = Buffer.concat([words(width, height), Buffer.of(bits, 6, 0, 0, Number(isInterlaced))]);
  const framed = [["IHDR", header], ...chunks, ["IEND", Buffer.alloc(0)]].flatMap(([type, content]) => {
    const body = Buffer.concat([Buffer.from(type), content]);
    return [words(content.length), body, words(crc32(body))];
  });
  return Buffer.concat([Buffer.from("89504e470d0a1a0a", "hex"), ...framed]);
}

/** Each frame is `{ width, height, left, top, dispose, blend, colourAt }`, and the first fills the canvas. */
export function apngOf(frames) {
  let sequence = 0;
  const chunks = frames.flatMap(({ width, height, left = 0, top = 0, dispose = 0, blend = 0, colourAt }, index) => {
    const rows = Array.from({ length: height }, (_, y) => [0, Array.from({ length: width }, (_, x) => colourAt(x, y))]);
    const data = deflateSync(Buffer.from(rows.flat(3)));
    return [
      ["fcTL", Buffer.concat([words(sequence++, width, height, left, top, 0x1000a), Buffer.of(dispose, blend)])],
      index === 0 ? ["IDAT", data] : ["fdAT", Buffer.concat([words(sequence++), data])],
    ];
  });
  return pngOf(frames[0].width, frames[0].height, [["acTL", words(frames.length, 0)], ...chunks]);
}

/** A BMP of a bit a pixel, all 0. */
export function bitmapOf(width, height) {
  const file = Buffer.alloc(62 + 4 * Math.ceil(width / 32) * height);
  file.write("BM");
  for (const [at, value] of [62, 40, width, height, 0x10001].entries()) file.writeUInt32LE(value, 10 + 4 * at);
  return file;
}

/** A JPEG without Adobe's segment. */
export function withoutAdobeMarker(jpeg) {
  const at = jpeg.indexOf("Adobe") - 4;
  return Buffer.concat([jpeg.subarray(0, at), jpeg.subarray(at + 2 + jpeg.readUInt16BE(at + 2))]);
}

/** The mean difference between two pictures' levels. */
export const distance = (a, b) => a.reduce((sum, level, i) => sum + Math.abs(level - b[i]), 0) / a.length;
