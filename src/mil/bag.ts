import { FewtagsError } from "../core/errors.js";
import type { Bag } from "../core/records.js";
import { dot, largestMagnitude, meanRow, normalise, rowOf } from "../math/vectors.js";

/*
 * The stored bag, little-endian; 25,808 bytes for the default model.
 *
 *   "FTB", version (u8), grid (u8), regions (u8), dim (u16)
 *   owners       a byte for each patch
 *   whole photo  a scale (f32) and dim signed bytes
 *   centre       a scale and dim 4-bit codes: the mean of the regions
 *   regions      the same for each: its difference from the centre as stored
 *
 * A 4-bit code c stands for (c − 7.5) × scale; the low half of a byte comes first.
 */
export const BAG_VERSION = 1;
/** With the whole photo, a bag of 64. */
export const BAG_REGIONS = 63;

const MAGIC = "FTB";
const HEADER_BYTES = 8;
/** The step, in standard deviations, of the 16-level uniform quantiser that best fits a Gaussian (Max, 1960). */
const GAUSSIAN_STEP = 0.335;

function sizeOf(grid: number, regions: number, dim: number): number {
  return HEADER_BYTES + grid * grid + 4 + dim + (1 + regions) * (4 + dim / 2);
}

export function serialiseBag({ grid, dim, regions, instances, owners }: Bag): Uint8Array {
  const bytes = Buffer.alloc(sizeOf(grid, regions, dim));
  bytes.write(MAGIC);
  bytes.set([BAG_VERSION, grid, regions], 3);
  bytes.writeUInt16LE(dim, 6);
  bytes.set(owners, HEADER_BYTES);
  const whole = rowOf(instances, 0, dim);
  const scale = largestMagnitude(whole) / 127 || 1;
  let at = bytes.writeFloatLE(scale, HEADER_BYTES + owners.length);
  for (const value of whole) bytes[at++] = Math.round(value / scale);

  const centre = new Float32Array(dim);
  const centreAt = at;
  at = writeNibbles(bytes, at, meanRow(instances.subarray(dim), dim));
  addNibbles(bytes, centreAt, centre);
  for (let region = 1; region <= regions; region++) {
    at = writeNibbles(
      bytes,
      at,
      rowOf(instances, region, dim).map((value, i) => value - centre[i]),
    );
  }
  return bytes;
}

export function parseBag(data: Uint8Array): Bag {
  const bytes = Buffer.from(data.buffer, data.byteOffset, data.length);
  if (bytes.length < HEADER_BYTES || bytes.toString("latin1", 0, 3) !== MAGIC) throw invalid("it is not a bag");
  const [version, grid, regions] = bytes.subarray(3);
  const dim = bytes.readUInt16LE(6);
  if (version !== BAG_VERSION) throw invalid(`it has version ${version}, and this release reads ${BAG_VERSION}`);
  if (bytes.length !== sizeOf(grid, regions, dim)) throw invalid("its length is wrong");
  const owners = Uint8Array.from(bytes.subarray(HEADER_BYTES, HEADER_BYTES + grid * grid));
  if (regions > 0 && owners.some((owner) => owner >= regions)) throw invalid("a patch has no region");

  const instances = new Float32Array((1 + regions) * dim);
  let at = HEADER_BYTES + owners.length + 4;
  for (let i = 0; i < dim; i++) instances[i] = bytes.readInt8(at++);
  normalise(rowOf(instances, 0, dim));
  const centre = new Float32Array(dim);
  at = addNibbles(bytes, at, centre);
  for (let region = 1; region <= regions; region++) {
    const row = rowOf(instances, region, dim);
    row.set(centre);
    at = addNibbles(bytes, at, row);
    normalise(row);
  }
  return { grid, dim, regions, instances, owners };
}

/** The whole photo's embedding as it is stored, without its scale. */
export function wholeOf(data: Uint8Array): Int8Array {
  const [grid, dim] = [data[4], data[6] + 256 * data[7]];
  return new Int8Array(data.buffer, data.byteOffset + HEADER_BYTES + grid * grid + 4, dim);
}

function writeNibbles(bytes: Buffer, start: number, values: Float32Array): number {
  const scale = GAUSSIAN_STEP * Math.sqrt(dot(values, values) / values.length);
  const code = (value: number) => Math.max(0, Math.min(15, Math.floor(value / (scale || 1) + 8)));
  let at = bytes.writeFloatLE(scale, start);
  for (let i = 0; i < values.length; i += 2) bytes[at++] = code(values[i]) | (code(values[i + 1]) << 4);
  return at;
}

function addNibbles(bytes: Buffer, start: number, target: Float32Array): number {
  const scale = bytes.readFloatLE(start);
  let at = start + 4;
  for (let i = 0; i < target.length; i += 2, at++) {
    target[i] += ((bytes[at] & 15) - 7.5) * scale;
    target[i + 1] += ((bytes[at] >> 4) - 7.5) * scale;
  }
  return at;
}

function invalid(reason: string): FewtagsError {
  return new FewtagsError("INVALID_BAG", `cannot read a stored bag: ${reason}`);
}
