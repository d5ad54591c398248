import { copyFile, mkdtemp, open, rm, stat, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { FewtagsError, messageOf, readError } from "../../base/errors.js";

/** A path, or a file's bytes. */
export type PhotoSource = string | Uint8Array;

/** Gives fewer bytes than asked for at the end of the file. */
export type Reader = (start: number, length: number) => Promise<Buffer>;

export function asBuffer(bytes: Uint8Array): Buffer {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}

export async function withReader<T>(source: PhotoSource, work: (read: Reader, size: number) => Promise<T>): Promise<T> {
  if (typeof source !== "string") {
    return work(async (start, length) => asBuffer(source).subarray(start, start + length), source.length);
  }
  const fail = (cause: unknown) => Promise.reject(readError(source, cause));
  const status = await stat(source).catch(fail);
  // Opening a pipe or a device could wait for ever.
  if (!status.isFile()) return fail(new Error(status.isDirectory() ? "it is a folder" : "it is not a regular file"));
  const file = await open(source).catch(fail);
  const read: Reader = async (start, length) => {
    const bytes = Buffer.alloc(Math.max(0, Math.min(length, status.size - start)));
    return bytes.length === 0
      ? bytes
      : bytes.subarray(0, (await file.read(bytes, 0, bytes.length, start).catch(fail)).bytesRead);
  };
  try {
    return await work(read, status.size);
  } finally {
    await file.close();
  }
}

/** Gives `work` an absolute path for another program to open. */
export function withFile<T>(source: PhotoSource, work: (path: string) => Promise<T>): Promise<T> {
  return typeof source === "string" ? work(resolve(source)) : withCopy(source, work);
}

/** The copy is in a private temporary folder, and its name has no extension. */
export async function withCopy<T>(source: PhotoSource, work: (path: string) => Promise<T>): Promise<T> {
  const fail = (cause: unknown) =>
    Promise.reject(
      new FewtagsError("FILE_UNWRITABLE", `cannot write a temporary file: ${messageOf(cause)}`, { cause }),
    );
  const folder = await mkdtemp(join(tmpdir(), "fewtags-")).catch(fail);
  try {
    const copy = resolve(folder, "file");
    await (typeof source === "string" ? copyFile(source, copy) : writeFile(copy, source)).catch(fail);
    return await work(copy);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
