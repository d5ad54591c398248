import { chmodSync, lstatSync, readdirSync } from "node:fs";
import { join } from "node:path";

export const PRIVATE_FILE = 0o600;
export const PRIVATE_FOLDER = 0o700;
const OWNER_BITS = 0o700;
const OTHER_BITS = 0o077;

/**
 * Takes away every permission but the owner's, in a folder from all that it holds too. What is private already is not
 * looked into, and a link is not followed. What is missing, is another user's or is on a drive without permissions
 * stays as it is. Windows has access lists, which a file takes from its folder.
 */
export function makePrivate(path: string): void {
  if (process.platform === "win32") return;
  try {
    const status = lstatSync(path, { throwIfNoEntry: false });
    if (!status || status.isSymbolicLink() || !(status.mode & OTHER_BITS)) return;
    chmodSync(path, status.mode & OWNER_BITS);
    // Some drives take a chmod and ignore it. They would be walked on every run.
    if (!status.isDirectory() || lstatSync(path).mode & OTHER_BITS) return;
    for (const name of readdirSync(path)) makePrivate(join(path, name));
  } catch (error) {
    if (!(error as NodeJS.ErrnoException).syscall) throw error;
  }
}

/** ONNX Runtime reports usage unless this is set before it loads. It has no effect inside a worker. */
export function disableTelemetry(): void {
  process.env.ORT_DISABLE_TELEMETRY = "1";
}
