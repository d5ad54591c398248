import type { BigIntStats } from "node:fs";
import { access, chmod, chown, constants, lstat, open, rename, rm, stat } from "node:fs/promises";
import { dirname } from "node:path";
import { FewtagsError, readError } from "../errors.js";
import { copyAttributes, secondsOf } from "./attributes.js";

/** Undefined only if there is no such file. */
export async function statusOf(path: string): Promise<BigIntStats | undefined> {
  try {
    return await stat(path, { bigint: true });
  } catch (cause) {
    const error = readError(path, cause);
    if (error.code !== "FILE_NOT_FOUND") throw error;
  }
}

/** Differs after any change to a file, even one that puts its modification time back. */
export function stampOf(status: BigIntStats | undefined): string {
  return status ? `${status.size}:${status.mtimeNs}:${status.ctimeNs}` : "";
}

/** A rename would go through all of these obstacles, so they are looked for. */
export async function checkReplaceable(path: string, status: BigIntStats | undefined): Promise<void> {
  const refuse = (reason: string) => new FewtagsError("FILE_UNWRITABLE", `cannot write ${path}: ${reason}`);
  const isWritable = (name: string) =>
    access(name, constants.W_OK).then(
      () => true,
      () => false,
    );
  if (!status && (await lstat(path).catch(() => undefined))) throw refuse("it is a link to a missing file");
  if (status && !(status.mode & 0o222n && (await isWritable(path)))) throw refuse("it is read-only");
  if (status && status.nlink > 1n) throw refuse("it has other hard links, which would be parted from it");
  if (!(await isWritable(dirname(path)))) throw refuse("its folder is read-only");
}

/**
 * Gives a draft the owner, permissions and attributes of the file it `replaces`, or else its photo's owner and
 * permissions, and puts it on the disk. Returns its modification time in milliseconds.
 */
export async function finishDraft(
  draft: string,
  original: { path: string; status: BigIntStats },
  { replaces, keepTime }: { replaces: boolean; keepTime: boolean },
): Promise<number> {
  const { uid, gid, mode, atimeNs, mtimeNs } = original.status;
  if (replaces) await copyAttributes(original.path, original.status, draft);
  const handle = await open(draft, "r+");
  try {
    const made = await handle.stat({ bigint: true });
    if (keepTime) await handle.utimes(secondsOf(atimeNs), secondsOf(mtimeNs));
    if (made.uid !== uid || made.gid !== gid)
      await chown(draft, Number(uid), Number(gid)).catch((cause) => {
        if (replaces) throw new Error("it belongs to another user, and would become yours", { cause });
      });
    const wanted = replaces ? mode & 0o7777n : (mode & 0o666n) | 0o200n;
    if ((made.mode & 0o7777n) !== wanted)
      await chmod(draft, Number(wanted)).catch((cause) => {
        if (replaces) throw cause;
      });
    await handle.sync();
    return Math.floor((await handle.stat()).mtimeMs);
  } finally {
    await handle.close();
  }
}

/** Puts a draft in a file's place, or with none deletes the file, unless that has changed since `status` was taken. */
export async function replace(path: string, status: BigIntStats | undefined, draft?: string): Promise<void> {
  if (stampOf(await statusOf(path)) !== stampOf(status))
    throw new Error("another program changed it meanwhile; run again");
  await (draft ? rename(draft, path) : rm(path));
  // Windows and some network file systems cannot sync a folder.
  const folder = await open(dirname(path)).catch(() => undefined);
  await folder?.sync().catch(() => {});
  await folder?.close();
}
