import { closeSync, openSync, readSync } from "node:fs";
import { type FileHandle, open } from "node:fs/promises";
import { bytesOf, writeWhole } from "./files.js";

interface TensorEntry {
  dtype: string;
  shape: number[];
  /** Byte positions in the file; `end` is exclusive. */
  start: number;
  end: number;
}

/** Where each tensor lies in a file. Plain data, so it can be sent to a worker. */
export interface TensorFile {
  path: string;
  tensors: Record<string, TensorEntry>;
  metadata: Record<string, string>;
}

interface StoredTensor {
  shape: readonly number[];
  data: Float32Array | Int8Array;
}

const MAX_HEADER_BYTES = 1e8;

/** Reads the index of a safetensors file (https://github.com/huggingface/safetensors#format). */
export async function readTensorIndex(path: string): Promise<TensorFile> {
  const file = await open(path);
  try {
    const length = Number((await readExactly(file, 0, 8)).readBigUInt64LE());
    if (length > MAX_HEADER_BYTES) throw new Error("it is not a safetensors file");
    const { __metadata__: metadata = {}, ...header } = JSON.parse((await readExactly(file, 8, length)).toString());
    const entries = Object.entries<{ dtype: string; shape: number[]; data_offsets: number[] }>(header).map(
      ([name, { dtype, shape, data_offsets: offsets }]) =>
        [name, { dtype, shape, start: 8 + length + offsets[0], end: 8 + length + offsets[1] }] as const,
    );
    return { path, tensors: Object.fromEntries(entries), metadata };
  } finally {
    await file.close();
  }
}

async function readExactly(file: FileHandle, position: number, length: number): Promise<Buffer> {
  const { buffer, bytesRead } = await file.read(Buffer.alloc(length), 0, length, position);
  if (bytesRead < length) throw new Error("it is cut short");
  return buffer;
}

/** Reads a tensor, or one row of it. Blocking: large tensors are for workers. */
export function readTensor(file: TensorFile, name: string, row?: number): Float32Array {
  const data = readAsStored(file, name, row);
  return data instanceof Float32Array ? data : new Float32Array(data);
}

export function readAsStored(file: TensorFile, name: string, row?: number): StoredTensor["data"] {
  const entry = file.tensors[name];
  if (!entry) throw new Error(`${file.path} has no tensor ${name}`);
  if (entry.dtype !== "F32" && entry.dtype !== "I8")
    throw new Error(`${file.path}: ${name} is ${entry.dtype}, not F32`);
  if (row !== undefined && !(row < entry.shape[0])) throw new Error(`${file.path}: ${name} has no row ${row}`);
  const length = entry.shape.slice(row === undefined ? 0 : 1).reduce((a, b) => a * b, 1);
  const data = entry.dtype === "I8" ? new Int8Array(length) : new Float32Array(length);
  const descriptor = openSync(file.path, "r");
  try {
    const read = readSync(descriptor, data, 0, data.byteLength, entry.start + (row ?? 0) * data.byteLength);
    if (read < data.byteLength) throw new Error(`${file.path} is cut short`);
  } finally {
    closeSync(descriptor);
  }
  return data;
}

export function writeTensors(
  path: string,
  tensors: Record<string, StoredTensor>,
  metadata: Record<string, string> = {},
  options?: { isPrivate: boolean },
): Promise<void> {
  const parts = Object.entries(tensors).map(([name, { shape, data }]) => ({
    name,
    shape,
    dtype: data instanceof Int8Array ? "I8" : "F32",
    bytes: data.byteLength,
  }));
  const contents = Object.values(tensors).map(({ data }) => bytesOf(data));
  return writeWhole(path, [safetensorsHeader(parts, metadata), ...contents], options);
}

/** What comes before the tensors' bytes, which follow in the order of `parts`. */
export function safetensorsHeader(
  parts: { name: string; dtype: string; shape: readonly number[]; bytes: number }[],
  metadata: Record<string, string>,
): Buffer {
  const header: Record<string, unknown> = { __metadata__: metadata };
  let offset = 0;
  for (const { name, dtype, shape, bytes } of parts) {
    header[name] = { dtype, shape, data_offsets: [offset, offset + bytes] };
    offset += bytes;
  }
  const json = Buffer.from(JSON.stringify(header));
  const start = Buffer.alloc(8 + Math.ceil(json.length / 8) * 8, " ");
  start.writeBigUInt64LE(BigInt(start.length - 8));
  json.copy(start, 8);
  return start;
}
