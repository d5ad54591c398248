import { execFile } from "node:child_process";
import { type BigIntStats, createReadStream, createWriteStream } from "node:fs";
import { copyFile, rename, rm, truncate, utimes } from "node:fs/promises";
import { pipeline } from "node:stream/promises";
import { promisify } from "node:util";
import { scratchOf } from "./edit.js";
import { runExifTool, withPlainName } from "./exiftool.js";

/**
 * Gives a draft what the file system holds on the file that it will replace: extended attributes, in which file
 * managers keep tags and comments, and the creation date. Node has no call for either. `original` is only read.
 */
export async function copyAttributes(original: string, status: BigIntStats, draft: string): Promise<void> {
  const run = (program: string, ...args: string[]) => promisify(execFile)(program, [...args, "--", original, draft]);
  if (process.platform === "darwin") {
    // Apple's cp copies attributes and access lists. Node's copyFile does not, nor a GNU cp that is first on the path.
    await moveIntoCopy(draft, () => run("/bin/cp", "-p"));
    // A modification time before the creation date takes that back with it, and a later one leaves it there.
    if (status.birthtimeNs > 0n) await utimes(draft, secondsOf(status.birthtimeNs), secondsOf(status.birthtimeNs));
    await utimes(draft, new Date(), new Date());
  } else if (process.platform === "win32") {
    // CopyFileW copies attributes and alternate data streams.
    await moveIntoCopy(draft, () => copyFile(original, draft));
    const created = status.birthtime.toISOString().replaceAll("-", ":").replace("T", " ");
    await withPlainName(draft, (name) => runExifTool([`-FileCreateDate#=${created}`, name]));
  } else {
    // Not every cp can do this, and Linux has no way to set a creation date.
    await run("cp", "--attributes-only", "--preserve=xattr,mode").catch(() => {});
  }
}

/** In whole microseconds, and half of one, which is what survives as a number of seconds. */
export function secondsOf(nanoseconds: bigint): string {
  return String((Number(nanoseconds / 1000n) + 0.5) / 1e6);
}

/** Where attributes come only with a whole copy: has `copy` make one under the draft's name, and fills that anew. */
async function moveIntoCopy(draft: string, copy: () => Promise<unknown>): Promise<void> {
  const contents = scratchOf(draft);
  await rename(draft, contents);
  await copy();
  // Opening it with "w" would drop its other streams on Windows.
  await truncate(draft);
  await pipeline(createReadStream(contents), createWriteStream(draft, { flags: "r+" }));
  await rm(contents);
}
