import { copyFile, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { FewtagsError, messageOf } from "../../base/errors.js";

/** A path, or a file's bytes. */
export type PhotoSource = string | Uint8Array;

export function asBuffer(bytes: Uint8Array): Buffer {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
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
